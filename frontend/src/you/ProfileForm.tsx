import { send } from "../api/client";
import { useAction, useResource } from "../api/hooks";
import type { Profile } from "../api/types";
import { Button, Field, Form } from "../ui/controls";
import { Loaded, Note } from "../ui/states";

export function ProfileForm() {
  const profile = useResource<Profile>("/users/me");
  const action = useAction();

  function submit(values: FormData) {
    const interests = String(values.get("interests")).split(",");
    return send("PATCH", "/users/me", {
      public_name: String(values.get("name")).trim() || null,
      interests: interests.map((word) => word.trim()).filter(Boolean),
    });
  }

  return (
    <Loaded from={profile}>
      {({ public_name, interests }) => (
        <Form action={action} submit={submit}>
          <Field
            label="Public name"
            name="name"
            maxLength={200}
            defaultValue={public_name ?? ""}
            hint="Anyone sees it where you are an expert. Without one, you have a different pseudonym in each area."
          />
          <Field
            label="Interests"
            name="interests"
            placeholder="museum, park, food"
            defaultValue={interests.join(", ")}
            hint="Activities or categories, split by commas. They guide suggestions until you have a history."
          />
          <Button look="primary" type="submit">
            Save
          </Button>
          <Note>{action.done && "Saved."}</Note>
        </Form>
      )}
    </Loaded>
  );
}
