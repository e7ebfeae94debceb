version: v2
lint:
  use: [STANDARD]
  # The bot is the gRPC client but answers the questions, so "request" and "response" would mislead.
  except: [RPC_REQUEST_STANDARD_NAME, RPC_RESPONSE_STANDARD_NAME, SERVICE_SUFFIX]
breaking:
  use: [FILE]
