import { get, Problem } from "../api/client";
import { useAction } from "../api/hooks";
import { signIn } from "../api/session";
import type { Holder, Role } from "../api/types";
import { Button, Check, Field, Form } from "../ui/controls";

const KEYS: Record<Role, string> = {
  admin: "an admin's key",
  app: "an app's key",
  user: "a person's own key",
  tracker: "a tracker's key",
};

const UNKNOWN = "That key is not known. Check that all of it was copied.";

export function SignIn({ needs, hint }: { needs: Role; hint: string }) {
  async function submit(values: FormData) {
    const key = String(values.get("key")).trim();
    if (/[^ -~]/.test(key)) throw new Error(UNKNOWN); // it could not travel in a header
    const holder = await get<Holder>("/key", { headers: { Authorization: `Bearer ${key}` } }).catch(
      (error) =>
        Promise.reject(
          error instanceof Problem && error.status === 401 ? new Error(UNKNOWN) : error,
        ),
    );
    if (holder.role !== needs)
      throw new Error(`That is ${KEYS[holder.role]}. This page needs ${KEYS[needs]}.`);
    signIn({ ...holder, key }, values.has("remember"));
  }
  return (
    <Form action={useAction()} submit={submit}>
      <Field
        label="Key"
        name="key"
        type="password"
        autocomplete="current-password"
        required
        hint={hint}
      />
      <Check label="Stay signed in on this device" name="remember" />
      <Button look="primary" type="submit">
        Sign in
      </Button>
    </Form>
  );
}
