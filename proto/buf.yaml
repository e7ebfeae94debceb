version: v2
lint:
  use: [STANDARD]
  # The bot is the gRPC client but answers the questions, so "request" and "response" would mislead.
  except: [RPC_REQUEST_STANDARD_NAME, RPC_RESPONSE_STANDARD_NAME, SERVICE_SUFFIX]
breaking:
  use: [FILE]
  # The first release had no go_package, so Go programs named one of their own, which still wins.
  except: [FILE_SAME_GO_PACKAGE]
