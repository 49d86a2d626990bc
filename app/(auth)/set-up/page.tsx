export { LinkPage as default } from "@/components/people/link-page";

export const metadata = { title: "Set up" };
