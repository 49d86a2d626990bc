/** What happened to the sample estate, oldest first. */

export interface Step {
  app: "network" | "shop-prod" | "shop-dev" | "info";
  /** Names the state, and the plan that led to it. */
  file: string;
  daysAgo: number;
  /** Without one, the state was written by hand, with no plan. */
  title?: string;
}

export const steps: Step[] = [
  { app: "network", file: "01", daysAgo: 27.2, title: "Create the VPC" },
  { app: "info", file: "01", daysAgo: 25.1, title: "Publish the information site" },
  { app: "network", file: "02", daysAgo: 24.3, title: "Add a third subnet" },
  { app: "network", file: "03", daysAgo: 22.1, title: "Connect the office by VPN" },
  { app: "network", file: "04", daysAgo: 20.2, title: "Remove the bastion and plain HTTP" },
  { app: "shop-dev", file: "01", daysAgo: 19.1, title: "Deploy the shop to dev" },
  { app: "shop-prod", file: "01", daysAgo: 17.2, title: "Deploy the shop to production" },
  { app: "info", file: "02", daysAgo: 16.1, title: "Add a second page" },
  { app: "shop-dev", file: "02", daysAgo: 14.3, title: "Queue orders in dev" },
  { app: "shop-prod", file: "02", daysAgo: 13.1, title: "Queue orders" },
  { app: "shop-dev", file: "03", daysAgo: 10.2, title: "Release 1.5.0 to dev" },
  { app: "shop-prod", file: "03", daysAgo: 9.1, title: "Release 1.5.0" },
  { app: "info", file: "03", daysAgo: 7.2 },
  { app: "shop-prod", file: "04", daysAgo: 6.1, title: "Rotate the database password and payments key" },
  { app: "info", file: "04", daysAgo: 4.2, title: "Edit the home page" },
  { app: "shop-prod", file: "05", daysAgo: 2.1, title: "Add a second web instance and a log group" },
  { app: "network", file: "05", daysAgo: 1.4, title: "Rotate the VPN key" },
  { app: "shop-dev", file: "04", daysAgo: 0.8, title: "Try the release candidate in dev" },
];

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
