import { route } from "@/lib/http/route";
import { createUser, newUser } from "@/lib/people/users";

export const POST = route({ summary: "Create an account", body: newUser, status: 201 }, ({ context, body }) =>
  createUser(context, body),
);
