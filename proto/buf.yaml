version: v2
lint:
  use:
    - STANDARD
    - COMMENT_ENUM
    - COMMENT_RPC
    - COMMENT_SERVICE
  except:
    # Methods return the resource itself, as Google's API guidelines ask.
    - RPC_REQUEST_RESPONSE_UNIQUE
    - RPC_RESPONSE_STANDARD_NAME
breaking:
  use:
    - FILE
