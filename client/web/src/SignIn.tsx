import { Code, ConnectError } from "@connectrpc/connect";
import { useMutation } from "@tanstack/react-query";
import { useState, type JSX, type ReactNode } from "react";
import { api, keepToken, useCall } from "./api";
import { Page } from "./components/Page";
import { Failure } from "./components/States";

function SignInForm() {
  const [secret, setSecret] = useState("");
  const signIn = useMutation({
    mutationFn: async () => {
      if (!/^\w+$/.test(secret.trim()))
        throw new Error(
          "A token starts with `fabscope_`, and has only letters and digits after that. Copy it again.",
        );
      await api.getCaller({}, { headers: { authorization: `Bearer ${secret.trim()}` } });
      await keepToken(secret.trim());
    },
  });
  return (
    <Page title="Sign in">
      <form
        className="prose"
        onSubmit={(event) => {
          event.preventDefault();
          signIn.mutate();
        }}
      >
        <p>
          This server needs a valid token. An admin makes one with{" "}
          <code>fabscope token create</code>. A server without tokens answers only the account that
          runs it, whose owner makes the first with{" "}
          <code>fabscope-server --data-dir DIR create-admin-token</code>.
        </p>
        <label>
          Token
          <input
            type="password"
            autoFocus
            value={secret}
            onChange={(event) => setSecret(event.target.value)}
          />
        </label>
        {signIn.isError && <Failure error={signIn.error} />}
        <button disabled={signIn.isPending}>Sign in</button>
      </form>
    </Page>
  );
}

/** Asks for a token in place of the page, whose address stays. */
export function SignedIn({ children }: { children: ReactNode }): JSX.Element {
  const caller = useCall(api.getCaller, {});
  const isRefused = caller.isError && ConnectError.from(caller.error).code === Code.Unauthenticated;
  return isRefused ? <SignInForm /> : <>{caller.isFetched && children}</>;
}
