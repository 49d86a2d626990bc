/** What happened to the sample estate, oldest first. */

import type { ApplyError } from "@/lib/core/applies/model";

export interface Step {
  app: string;
  /** Names the state, and the plan that led to it. */
  file: string;
  daysAgo: number;
  /** Of its plan. */
  title?: string;
  /** The operation by which it was written instead, with no plan. */
  byHand?: string;
  /** The apply stops at this error. */
  error?: ApplyError;
}

const NO_CAPACITY: ApplyError = {
  summary: "starting EC2 Instance: InsufficientInstanceCapacity",
  detail: "There is not enough m6i.large capacity in eu-west-1a. Try again later, or choose another zone.",
  address: "module.worker.aws_instance.worker",
  file: "modules/worker/main.tf",
  line: 29,
};

export const markets = ["checkout/staging", "checkout/uk", "checkout/de", "checkout/fr"];

export const steps: Step[] = [
  { app: "network", file: "01", daysAgo: 27.2, title: "Create the VPC" },
  { app: "info", file: "01", daysAgo: 25.1, title: "Publish the information site" },
  { app: "network", file: "02", daysAgo: 24.3, title: "Add a third subnet" },
  { app: "network", file: "03", daysAgo: 22.1, title: "Connect the office by VPN" },
  { app: "network", file: "04", daysAgo: 20.2, title: "Remove the bastion and plain HTTP" },
  { app: "shop-dev", file: "01", daysAgo: 19.1, title: "Deploy the shop to dev" },
  { app: "shop-prod", file: "01", daysAgo: 17.2, title: "Deploy the shop to production" },
  { app: "info", file: "02", daysAgo: 16.1, title: "Add a second page" },
  ...markets.map((app) => ({ app, file: "01", daysAgo: 15.2, title: "Run checkout's jobs on workers" })),
  { app: "shop-dev", file: "02", daysAgo: 14.3, title: "Queue orders in dev" },
  { app: "shop-prod", file: "02", daysAgo: 13.1, title: "Queue orders" },
  { app: "invoices", file: "01", daysAgo: 12.3, title: "Render invoices on a worker" },
  { app: "mailer", file: "01", daysAgo: 11.4, title: "Send mail from a worker" },
  { app: "thumbnails", file: "01", daysAgo: 11.1, title: "Make thumbnails on a worker" },
  { app: "shop-dev", file: "03", daysAgo: 10.2, title: "Release 1.5.0 to dev" },
  { app: "shop-prod", file: "03", daysAgo: 9.1, title: "Release 1.5.0" },
  { app: "info", file: "03", daysAgo: 7.2, byHand: "state-mv" },
  { app: "shop-prod", file: "04", daysAgo: 6.1, title: "Rotate the database password and payments key" },
  { app: "info", file: "04", daysAgo: 4.2, title: "Edit the home page" },
  { app: "shop-prod", file: "05", daysAgo: 2.1, title: "Add a second web instance and a log group" },
  { app: "network", file: "05", daysAgo: 1.4, title: "Rotate the VPN key" },
  { app: "shop-dev", file: "04", daysAgo: 0.8, title: "Try the release candidate in dev" },
  { app: "invoices", file: "02", daysAgo: 0.2, byHand: "state-rm" },
  { app: "mailer", file: "02", daysAgo: 0.05, title: "Give the mailer more memory", error: NO_CAPACITY },
];

/** One of the markets was in another zone, so tidying the zones away replaces its volume. */
export const pullRequest = {
  file: "02",
  origin: {
    repository: "larkspur/infrastructure",
    ref: "pull/128",
    commit: "4f9c2d71b8e05a6c3d1f7e92a0b4c58d6e3f1a27",
  },
  title: "Give checkout's workers more memory and time",
  description: "Large baskets run out of memory, or time out after 30 seconds. This also sets the zone in one place.",
  comment:
    "France was in `eu-west-1b`. Moving it **replaces the spool volume**, with the jobs on it. Can it keep its zone?",
  reply: "That was not meant. I will put its zone back.",
};

export const driftCheck = { app: "thumbnails", file: "drift" };

export const pendingPlan = {
  file: "pending-1",
  daysAgo: 0.07,
  title: "Let the support desk look up orders by customer",
  description:
    "Support needs a customer's order history.\n\n- Key the orders table by `customer_id`\n- Open the history API on port 8443",
  threads: [
    {
      address: "module.shop.aws_dynamodb_table.orders",
      path: ["hash_key"],
      body: "Changing the key **replaces the table**, and the orders go with it. Would a secondary index on `customer_id` do?",
      reply: "It would. The other open plan does that; compare the two.",
    },
    {
      address: "module.shop.aws_security_group.web",
      body: "Is `0.0.0.0/0` meant? The support desk comes in over the VPN.",
    },
  ],
};

export const networkPlan = {
  file: "pending",
  daysAgo: 0.3,
  title: "Reword the edge security group's description",
  description: "It has taken only HTTPS since plain HTTP was removed.",
};

export const saferPlan = {
  file: "pending-2",
  daysAgo: 0.1,
  title: "Look up orders through a secondary index",
  description: "The same feature without replacing the table or opening a port to the world.",
};
