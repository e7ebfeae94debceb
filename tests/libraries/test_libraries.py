"""Bots that use the heavy libraries play as they do at home. `make test-libraries` runs these."""

import pytest
import torch

from conquian import play
from conquian_arena.records.bots import Limits
from conquian_bots.greedy import Greedy
from projects import Project, check_same_games

# A first call may compile, and a first import reads a great deal from the disk.
PATIENT = Limits(move_time=30, start_time=120)

DATA = """
    import numpy as np

    X = np.random.default_rng(0).integers(2, size=(200, 40)).astype("float32")
    Y = X[:, :7].sum(axis=1)

    def row(view):
        held = np.zeros((1, 40), "float32")
        held[0, [card.index for card in view.hand]] = 1
        return held
"""


def trained(bot, train):
    return Project({"bot.py": bot, "train.py": train, "data.py": DATA}, prepare="train.py")


PROJECTS = {
    "torch-whole-model": Project(
        {
            "data.py": DATA,
            "bot.py": """
                import os
                import torch
                from data import row

                class Net(torch.nn.Module):
                    def __init__(self):
                        super().__init__()
                        self.layer = torch.nn.Linear(40, 1)

                    def forward(self, x):
                        return self.layer(x).abs()

                if __name__ == "__main__" and not os.path.exists("net.pt"):
                    torch.save(Net(), "net.pt")
                NET = torch.load("net.pt", weights_only=False)
                torch.optim.Adam(NET.parameters())
                torch.set_num_threads(2)

                @torch.no_grad()
                def pick(view):
                    return 1000 * NET(torch.from_numpy(row(view))).item()
                {BOT}""",
        },
        "bot.py",
        prepare="bot.py",
    ),
    "torch-script-and-sampling": trained(
        """
        import torch
        from data import row

        NET = torch.jit.load("net.pt")
        NET.load_state_dict(torch.load("weights.pt", mmap=True))

        @torch.jit.script
        def odds(scores: torch.Tensor) -> torch.Tensor:
            return scores.softmax(-1)

        def pick(view):
            return torch.multinomial(odds(NET(torch.from_numpy(row(view)))), 1).item()
        {BOT}""",
        """
        import torch
        net = torch.nn.Linear(40, 9)
        torch.jit.script(net).save("net.pt")
        torch.save(net.state_dict(), "weights.pt")""",
    ),
    "scikit-learn-on-all-cores": trained(
        """
        import joblib
        from data import row

        MODELS = joblib.load("models.joblib")

        def pick(view):
            return sum(round(model.predict(row(view))[0]) for model in MODELS)
        {BOT}""",
        """
        import joblib
        from sklearn import cluster, ensemble, neighbors, pipeline, preprocessing
        from data import X, Y

        models = [
            cluster.KMeans(3),
            ensemble.RandomForestClassifier(4, n_jobs=-1),
            ensemble.BaggingClassifier(n_jobs=2),
            ensemble.HistGradientBoostingRegressor(max_iter=3),
            pipeline.make_pipeline(preprocessing.StandardScaler(), neighbors.KNeighborsRegressor()),
        ]
        joblib.dump([model.fit(X, Y) for model in models], "models.joblib")""",
    ),
    "joblib-and-tqdm": Project(
        {
            "bot.py": """
                import joblib, tqdm

                def pick(view):
                    jobs = [joblib.delayed(abs)(card.index) for card in tqdm.tqdm(view.hand)]
                    return sum(joblib.Parallel(n_jobs=2)(jobs))
                {BOT}"""
        }
    ),
    "numba": Project(
        {
            "data.py": DATA,
            "bot.py": """
                import random
                import numba
                from data import row

                @numba.njit(cache=True)
                def roll(seed):
                    random.seed(seed)
                    return random.randrange(9)

                @numba.njit(parallel=True)
                def total(held):
                    found = 0
                    for index in numba.prange(len(held)):
                        found += index * int(held[index])
                    return found

                roll(0)

                def pick(view):
                    return roll(total(row(view)[0]))
                {BOT}""",
        },
        prepare="-c 'import bot'",
    ),
    "xgboost": trained(
        """
        import pickle
        import xgboost
        from data import row

        BOOSTER = xgboost.Booster(model_file="model.json")
        with open("model.pkl", "rb") as file:
            MODEL = pickle.load(file)

        def pick(view):
            return 99 * (BOOSTER.predict(xgboost.DMatrix(row(view))) + MODEL.predict(row(view)))[0]
        {BOT}""",
        """
        import pickle
        import xgboost
        from data import X, Y

        model = xgboost.XGBRegressor(n_estimators=5, n_jobs=4).fit(X, Y)
        model.save_model("model.json")
        with open("model.pkl", "wb") as file:
            pickle.dump(model, file)""",
    ),
    "onnxruntime": trained(
        """
        import onnxruntime
        from data import row

        SESSION = onnxruntime.InferenceSession("model.onnx")

        def pick(view):
            return SESSION.run(None, {"x": row(view)})[0].argmax()
        {BOT}""",
        """
        import onnx
        from data import X

        model = onnx.parser.parse_model('''
            <ir_version: 8, opset_import: ["" : 17]>
            net (float[1, 40] x) => (float[1, 9] y) { y = MatMul(x, w) }
        ''')
        model.graph.initializer.append(onnx.numpy_helper.from_array(X[:40, :9], "w"))
        onnx.save(model, "model.onnx")""",
    ),
    "pandas-scipy-and-plots": trained(
        """
        import io
        import matplotlib.pyplot as plt
        import pandas as pd
        from scipy import optimize, stats

        TABLE = pd.read_pickle("table.pkl") + pd.read_csv("table.csv")
        TABLE.plot(title="worth").figure.savefig(io.BytesIO())
        plt.show()

        def pick(view):
            worth = TABLE.worth[[card.index for card in view.hand]].mean()
            best = optimize.minimize_scalar(lambda x: (x - worth) ** 2).x
            return round(9 * best) + stats.binom.rvs(9, 0.5)
        {BOT}""",
        """
        import pandas as pd
        from data import Y

        table = pd.DataFrame({"worth": Y})
        table.to_pickle("table.pkl")
        table.to_csv("table.csv", index=False)""",
    ),
}


@pytest.mark.parametrize("name", PROJECTS)
def test_a_project_plays_as_it_does_at_home(name, tmp_path):
    check_same_games(PROJECTS[name], tmp_path, PATIENT)


def test_a_game_leaves_the_callers_torch_generator_as_it_was():
    before = torch.get_rng_state()
    play(Greedy, Greedy, seed=1)
    assert torch.get_rng_state().equal(before)
