from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Card(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    CARD_UNSPECIFIED: _ClassVar[Card]
    CARD_AC: _ClassVar[Card]
    CARD_2C: _ClassVar[Card]
    CARD_3C: _ClassVar[Card]
    CARD_4C: _ClassVar[Card]
    CARD_5C: _ClassVar[Card]
    CARD_6C: _ClassVar[Card]
    CARD_7C: _ClassVar[Card]
    CARD_JC: _ClassVar[Card]
    CARD_QC: _ClassVar[Card]
    CARD_KC: _ClassVar[Card]
    CARD_AD: _ClassVar[Card]
    CARD_2D: _ClassVar[Card]
    CARD_3D: _ClassVar[Card]
    CARD_4D: _ClassVar[Card]
    CARD_5D: _ClassVar[Card]
    CARD_6D: _ClassVar[Card]
    CARD_7D: _ClassVar[Card]
    CARD_JD: _ClassVar[Card]
    CARD_QD: _ClassVar[Card]
    CARD_KD: _ClassVar[Card]
    CARD_AH: _ClassVar[Card]
    CARD_2H: _ClassVar[Card]
    CARD_3H: _ClassVar[Card]
    CARD_4H: _ClassVar[Card]
    CARD_5H: _ClassVar[Card]
    CARD_6H: _ClassVar[Card]
    CARD_7H: _ClassVar[Card]
    CARD_JH: _ClassVar[Card]
    CARD_QH: _ClassVar[Card]
    CARD_KH: _ClassVar[Card]
    CARD_AS: _ClassVar[Card]
    CARD_2S: _ClassVar[Card]
    CARD_3S: _ClassVar[Card]
    CARD_4S: _ClassVar[Card]
    CARD_5S: _ClassVar[Card]
    CARD_6S: _ClassVar[Card]
    CARD_7S: _ClassVar[Card]
    CARD_JS: _ClassVar[Card]
    CARD_QS: _ClassVar[Card]
    CARD_KS: _ClassVar[Card]

class Phase(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    PHASE_UNSPECIFIED: _ClassVar[Phase]
    PHASE_TURNED: _ClassVar[Phase]
    PHASE_PASSED: _ClassVar[Phase]
    PHASE_DISCARDED: _ClassVar[Phase]
    PHASE_DECLINED: _ClassVar[Phase]
    PHASE_FORCED: _ClassVar[Phase]
    PHASE_START: _ClassVar[Phase]
    PHASE_DRAWN: _ClassVar[Phase]
    PHASE_OVER: _ClassVar[Phase]
CARD_UNSPECIFIED: Card
CARD_AC: Card
CARD_2C: Card
CARD_3C: Card
CARD_4C: Card
CARD_5C: Card
CARD_6C: Card
CARD_7C: Card
CARD_JC: Card
CARD_QC: Card
CARD_KC: Card
CARD_AD: Card
CARD_2D: Card
CARD_3D: Card
CARD_4D: Card
CARD_5D: Card
CARD_6D: Card
CARD_7D: Card
CARD_JD: Card
CARD_QD: Card
CARD_KD: Card
CARD_AH: Card
CARD_2H: Card
CARD_3H: Card
CARD_4H: Card
CARD_5H: Card
CARD_6H: Card
CARD_7H: Card
CARD_JH: Card
CARD_QH: Card
CARD_KH: Card
CARD_AS: Card
CARD_2S: Card
CARD_3S: Card
CARD_4S: Card
CARD_5S: Card
CARD_6S: Card
CARD_7S: Card
CARD_JS: Card
CARD_QS: Card
CARD_KS: Card
PHASE_UNSPECIFIED: Phase
PHASE_TURNED: Phase
PHASE_PASSED: Phase
PHASE_DISCARDED: Phase
PHASE_DECLINED: Phase
PHASE_FORCED: Phase
PHASE_START: Phase
PHASE_DRAWN: Phase
PHASE_OVER: Phase

class BotMessage(_message.Message):
    __slots__ = ("hello", "ready", "reply", "cannot_start")
    HELLO_FIELD_NUMBER: _ClassVar[int]
    READY_FIELD_NUMBER: _ClassVar[int]
    REPLY_FIELD_NUMBER: _ClassVar[int]
    CANNOT_START_FIELD_NUMBER: _ClassVar[int]
    hello: Hello
    ready: Ready
    reply: Reply
    cannot_start: Failure
    def __init__(self, hello: _Optional[_Union[Hello, _Mapping]] = ..., ready: _Optional[_Union[Ready, _Mapping]] = ..., reply: _Optional[_Union[Reply, _Mapping]] = ..., cannot_start: _Optional[_Union[Failure, _Mapping]] = ...) -> None: ...

class RefereeMessage(_message.Message):
    __slots__ = ("welcome", "request")
    WELCOME_FIELD_NUMBER: _ClassVar[int]
    REQUEST_FIELD_NUMBER: _ClassVar[int]
    welcome: Welcome
    request: Request
    def __init__(self, welcome: _Optional[_Union[Welcome, _Mapping]] = ..., request: _Optional[_Union[Request, _Mapping]] = ...) -> None: ...

class Hello(_message.Message):
    __slots__ = ("protocol",)
    PROTOCOL_FIELD_NUMBER: _ClassVar[int]
    protocol: int
    def __init__(self, protocol: _Optional[int] = ...) -> None: ...

class Welcome(_message.Message):
    __slots__ = ("protocol", "rules", "move_time", "margin", "memory", "parameters")
    class ParametersEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    PROTOCOL_FIELD_NUMBER: _ClassVar[int]
    RULES_FIELD_NUMBER: _ClassVar[int]
    MOVE_TIME_FIELD_NUMBER: _ClassVar[int]
    MARGIN_FIELD_NUMBER: _ClassVar[int]
    MEMORY_FIELD_NUMBER: _ClassVar[int]
    PARAMETERS_FIELD_NUMBER: _ClassVar[int]
    protocol: int
    rules: Rules
    move_time: float
    margin: float
    memory: int
    parameters: _containers.ScalarMap[str, str]
    def __init__(self, protocol: _Optional[int] = ..., rules: _Optional[_Union[Rules, _Mapping]] = ..., move_time: _Optional[float] = ..., margin: _Optional[float] = ..., memory: _Optional[int] = ..., parameters: _Optional[_Mapping[str, str]] = ...) -> None: ...

class Ready(_message.Message):
    __slots__ = ("skip_round_over", "skip_game_over")
    SKIP_ROUND_OVER_FIELD_NUMBER: _ClassVar[int]
    SKIP_GAME_OVER_FIELD_NUMBER: _ClassVar[int]
    skip_round_over: bool
    skip_game_over: bool
    def __init__(self, skip_round_over: bool = ..., skip_game_over: bool = ...) -> None: ...

class Request(_message.Message):
    __slots__ = ("number", "questions", "closed_games")
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    QUESTIONS_FIELD_NUMBER: _ClassVar[int]
    CLOSED_GAMES_FIELD_NUMBER: _ClassVar[int]
    number: int
    questions: _containers.RepeatedCompositeFieldContainer[Question]
    closed_games: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, number: _Optional[int] = ..., questions: _Optional[_Iterable[_Union[Question, _Mapping]]] = ..., closed_games: _Optional[_Iterable[int]] = ...) -> None: ...

class Reply(_message.Message):
    __slots__ = ("number", "answers")
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    ANSWERS_FIELD_NUMBER: _ClassVar[int]
    number: int
    answers: _containers.RepeatedCompositeFieldContainer[Answer]
    def __init__(self, number: _Optional[int] = ..., answers: _Optional[_Iterable[_Union[Answer, _Mapping]]] = ...) -> None: ...

class Question(_message.Message):
    __slots__ = ("game", "seed", "choose", "round_over", "game_over")
    GAME_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    CHOOSE_FIELD_NUMBER: _ClassVar[int]
    ROUND_OVER_FIELD_NUMBER: _ClassVar[int]
    GAME_OVER_FIELD_NUMBER: _ClassVar[int]
    game: int
    seed: int
    choose: View
    round_over: View
    game_over: Result
    def __init__(self, game: _Optional[int] = ..., seed: _Optional[int] = ..., choose: _Optional[_Union[View, _Mapping]] = ..., round_over: _Optional[_Union[View, _Mapping]] = ..., game_over: _Optional[_Union[Result, _Mapping]] = ...) -> None: ...

class Answer(_message.Message):
    __slots__ = ("game", "index", "move", "failure", "microseconds", "log")
    GAME_FIELD_NUMBER: _ClassVar[int]
    INDEX_FIELD_NUMBER: _ClassVar[int]
    MOVE_FIELD_NUMBER: _ClassVar[int]
    FAILURE_FIELD_NUMBER: _ClassVar[int]
    MICROSECONDS_FIELD_NUMBER: _ClassVar[int]
    LOG_FIELD_NUMBER: _ClassVar[int]
    game: int
    index: int
    move: Move
    failure: Failure
    microseconds: int
    log: str
    def __init__(self, game: _Optional[int] = ..., index: _Optional[int] = ..., move: _Optional[_Union[Move, _Mapping]] = ..., failure: _Optional[_Union[Failure, _Mapping]] = ..., microseconds: _Optional[int] = ..., log: _Optional[str] = ...) -> None: ...

class Failure(_message.Message):
    __slots__ = ("kind", "message", "trace", "place", "missing_package")
    class Kind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        KIND_UNSPECIFIED: _ClassVar[Failure.Kind]
        KIND_EXCEPTION: _ClassVar[Failure.Kind]
        KIND_MEMORY: _ClassVar[Failure.Kind]
        KIND_NO_MOVE: _ClassVar[Failure.Kind]
    KIND_UNSPECIFIED: Failure.Kind
    KIND_EXCEPTION: Failure.Kind
    KIND_MEMORY: Failure.Kind
    KIND_NO_MOVE: Failure.Kind
    KIND_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    TRACE_FIELD_NUMBER: _ClassVar[int]
    PLACE_FIELD_NUMBER: _ClassVar[int]
    MISSING_PACKAGE_FIELD_NUMBER: _ClassVar[int]
    kind: Failure.Kind
    message: str
    trace: str
    place: str
    missing_package: str
    def __init__(self, kind: _Optional[_Union[Failure.Kind, str]] = ..., message: _Optional[str] = ..., trace: _Optional[str] = ..., place: _Optional[str] = ..., missing_package: _Optional[str] = ...) -> None: ...

class Rules(_message.Message):
    __slots__ = ("game", "players", "scoring", "pickup", "turnovers", "target", "max_rounds")
    class Game(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        GAME_UNSPECIFIED: _ClassVar[Rules.Game]
        GAME_CLASSIC: _ClassVar[Rules.Game]
        GAME_RUMMY: _ClassVar[Rules.Game]
    GAME_UNSPECIFIED: Rules.Game
    GAME_CLASSIC: Rules.Game
    GAME_RUMMY: Rules.Game
    class Scoring(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        SCORING_UNSPECIFIED: _ClassVar[Rules.Scoring]
        SCORING_DEADWOOD: _ClassVar[Rules.Scoring]
        SCORING_CARDS: _ClassVar[Rules.Scoring]
        SCORING_SINGLE: _ClassVar[Rules.Scoring]
    SCORING_UNSPECIFIED: Rules.Scoring
    SCORING_DEADWOOD: Rules.Scoring
    SCORING_CARDS: Rules.Scoring
    SCORING_SINGLE: Rules.Scoring
    class Pickup(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        PICKUP_UNSPECIFIED: _ClassVar[Rules.Pickup]
        PICKUP_PAIR: _ClassVar[Rules.Pickup]
        PICKUP_ANY: _ClassVar[Rules.Pickup]
        PICKUP_SECOND: _ClassVar[Rules.Pickup]
    PICKUP_UNSPECIFIED: Rules.Pickup
    PICKUP_PAIR: Rules.Pickup
    PICKUP_ANY: Rules.Pickup
    PICKUP_SECOND: Rules.Pickup
    GAME_FIELD_NUMBER: _ClassVar[int]
    PLAYERS_FIELD_NUMBER: _ClassVar[int]
    SCORING_FIELD_NUMBER: _ClassVar[int]
    PICKUP_FIELD_NUMBER: _ClassVar[int]
    TURNOVERS_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    MAX_ROUNDS_FIELD_NUMBER: _ClassVar[int]
    game: Rules.Game
    players: int
    scoring: Rules.Scoring
    pickup: Rules.Pickup
    turnovers: int
    target: int
    max_rounds: int
    def __init__(self, game: _Optional[_Union[Rules.Game, str]] = ..., players: _Optional[int] = ..., scoring: _Optional[_Union[Rules.Scoring, str]] = ..., pickup: _Optional[_Union[Rules.Pickup, str]] = ..., turnovers: _Optional[int] = ..., target: _Optional[int] = ..., max_rounds: _Optional[int] = ...) -> None: ...

class Move(_message.Message):
    __slots__ = ("kind", "meld", "discard")
    class Kind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        KIND_UNSPECIFIED: _ClassVar[Move.Kind]
        KIND_CARDS: _ClassVar[Move.Kind]
        KIND_PASS: _ClassVar[Move.Kind]
        KIND_FORCE: _ClassVar[Move.Kind]
        KIND_DRAW: _ClassVar[Move.Kind]
    KIND_UNSPECIFIED: Move.Kind
    KIND_CARDS: Move.Kind
    KIND_PASS: Move.Kind
    KIND_FORCE: Move.Kind
    KIND_DRAW: Move.Kind
    KIND_FIELD_NUMBER: _ClassVar[int]
    MELD_FIELD_NUMBER: _ClassVar[int]
    DISCARD_FIELD_NUMBER: _ClassVar[int]
    kind: Move.Kind
    meld: _containers.RepeatedScalarFieldContainer[Card]
    discard: Card
    def __init__(self, kind: _Optional[_Union[Move.Kind, str]] = ..., meld: _Optional[_Iterable[_Union[Card, str]]] = ..., discard: _Optional[_Union[Card, str]] = ...) -> None: ...

class View(_message.Message):
    __slots__ = ("seat", "turn", "phase", "moves", "hand", "offer", "drawn", "seats", "pile", "stock_size", "stock", "turnovers_left", "unseen", "history", "round", "leader", "outcome")
    SEAT_FIELD_NUMBER: _ClassVar[int]
    TURN_FIELD_NUMBER: _ClassVar[int]
    PHASE_FIELD_NUMBER: _ClassVar[int]
    MOVES_FIELD_NUMBER: _ClassVar[int]
    HAND_FIELD_NUMBER: _ClassVar[int]
    OFFER_FIELD_NUMBER: _ClassVar[int]
    DRAWN_FIELD_NUMBER: _ClassVar[int]
    SEATS_FIELD_NUMBER: _ClassVar[int]
    PILE_FIELD_NUMBER: _ClassVar[int]
    STOCK_SIZE_FIELD_NUMBER: _ClassVar[int]
    STOCK_FIELD_NUMBER: _ClassVar[int]
    TURNOVERS_LEFT_FIELD_NUMBER: _ClassVar[int]
    UNSEEN_FIELD_NUMBER: _ClassVar[int]
    HISTORY_FIELD_NUMBER: _ClassVar[int]
    ROUND_FIELD_NUMBER: _ClassVar[int]
    LEADER_FIELD_NUMBER: _ClassVar[int]
    OUTCOME_FIELD_NUMBER: _ClassVar[int]
    seat: int
    turn: int
    phase: Phase
    moves: _containers.RepeatedCompositeFieldContainer[Move]
    hand: _containers.RepeatedScalarFieldContainer[Card]
    offer: Card
    drawn: Card
    seats: _containers.RepeatedCompositeFieldContainer[Seat]
    pile: _containers.RepeatedScalarFieldContainer[Card]
    stock_size: int
    stock: _containers.RepeatedScalarFieldContainer[Card]
    turnovers_left: int
    unseen: _containers.RepeatedScalarFieldContainer[Card]
    history: _containers.RepeatedCompositeFieldContainer[Event]
    round: int
    leader: int
    outcome: Outcome
    def __init__(self, seat: _Optional[int] = ..., turn: _Optional[int] = ..., phase: _Optional[_Union[Phase, str]] = ..., moves: _Optional[_Iterable[_Union[Move, _Mapping]]] = ..., hand: _Optional[_Iterable[_Union[Card, str]]] = ..., offer: _Optional[_Union[Card, str]] = ..., drawn: _Optional[_Union[Card, str]] = ..., seats: _Optional[_Iterable[_Union[Seat, _Mapping]]] = ..., pile: _Optional[_Iterable[_Union[Card, str]]] = ..., stock_size: _Optional[int] = ..., stock: _Optional[_Iterable[_Union[Card, str]]] = ..., turnovers_left: _Optional[int] = ..., unseen: _Optional[_Iterable[_Union[Card, str]]] = ..., history: _Optional[_Iterable[_Union[Event, _Mapping]]] = ..., round: _Optional[int] = ..., leader: _Optional[int] = ..., outcome: _Optional[_Union[Outcome, _Mapping]] = ...) -> None: ...

class Seat(_message.Message):
    __slots__ = ("table", "hand_size", "known", "score")
    TABLE_FIELD_NUMBER: _ClassVar[int]
    HAND_SIZE_FIELD_NUMBER: _ClassVar[int]
    KNOWN_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    table: _containers.RepeatedScalarFieldContainer[Card]
    hand_size: int
    known: _containers.RepeatedScalarFieldContainer[Card]
    score: int
    def __init__(self, table: _Optional[_Iterable[_Union[Card, str]]] = ..., hand_size: _Optional[int] = ..., known: _Optional[_Iterable[_Union[Card, str]]] = ..., score: _Optional[int] = ...) -> None: ...

class Event(_message.Message):
    __slots__ = ("seat", "move", "card")
    SEAT_FIELD_NUMBER: _ClassVar[int]
    MOVE_FIELD_NUMBER: _ClassVar[int]
    CARD_FIELD_NUMBER: _ClassVar[int]
    seat: int
    move: Move
    card: Card
    def __init__(self, seat: _Optional[int] = ..., move: _Optional[_Union[Move, _Mapping]] = ..., card: _Optional[_Union[Card, str]] = ...) -> None: ...

class Outcome(_message.Message):
    __slots__ = ("winner", "points")
    WINNER_FIELD_NUMBER: _ClassVar[int]
    POINTS_FIELD_NUMBER: _ClassVar[int]
    winner: int
    points: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, winner: _Optional[int] = ..., points: _Optional[_Iterable[int]] = ...) -> None: ...

class Result(_message.Message):
    __slots__ = ("winner", "totals", "forfeiter")
    WINNER_FIELD_NUMBER: _ClassVar[int]
    TOTALS_FIELD_NUMBER: _ClassVar[int]
    FORFEITER_FIELD_NUMBER: _ClassVar[int]
    winner: int
    totals: _containers.RepeatedScalarFieldContainer[int]
    forfeiter: int
    def __init__(self, winner: _Optional[int] = ..., totals: _Optional[_Iterable[int]] = ..., forfeiter: _Optional[int] = ...) -> None: ...
