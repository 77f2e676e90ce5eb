import type { PushService } from "@shirase/contract/subscriptions";

// The sample is a month in the life of a recipe site. Nothing in it is real, and nobody in it has a name.

export const SAMPLE_TAG = "sample";

export const TOPICS = { recipes: 0.3, deals: 0.22, baking: 0.14 };

export const SERVICE_SHARES: [PushService, number][] = [
  ["fcm", 0.58],
  ["apple", 0.24],
  ["mozilla", 0.11],
  ["wns", 0.07],
];

export const PLACES = [
  { timezone: "America/New_York", locale: "en-US", country: "US" },
  { timezone: "America/Los_Angeles", locale: "en-US", country: "US" },
  { timezone: "Europe/London", locale: "en-GB", country: "GB" },
  { timezone: "Europe/Berlin", locale: "de", country: "DE" },
  { timezone: "Asia/Tokyo", locale: "ja", country: "JP" },
  { timezone: "America/Sao_Paulo", locale: "pt-BR", country: "BR" },
];

/** `all` is the whole sample; `members` are its users who carry the tag `member`. */
export type Post = [audience: keyof typeof TOPICS | "all" | "members", title: string, body: string];

/** One a day, oldest first. The last is today's. */
export const POSTS: Post[] = [
  ["recipes", "Lentil soup in 25 minutes", "One pot, and most of it is in your cupboard."],
  ["all", "This week's menu is ready", "Five dinners and one shopping list."],
  ["deals", "Free delivery until Sunday", "On every box of three meals or more."],
  ["baking", "A loaf with no kneading", "Mix it tonight and bake it tomorrow."],
  ["recipes", "Miso aubergine with rice", "Sweet, salty and done under the grill."],
  ["members", "Your box is on its way", "It arrives tomorrow before noon."],
  ["deals", "Cast-iron pans are 20% off", "While the stock lasts."],
  ["recipes", "What to do with half a cabbage", "Three dinners that use it up."],
  ["all", "New: plan a whole week at once", "Pick your dinners and get one list, sorted by aisle."],
  ["baking", "Cardamom buns, step by step", "With pictures of every fold."],
  ["recipes", "Crisp gnocchi on one tray", "No boiling, and ten minutes of work."],
  ["deals", "Your second box at half price", "For orders placed by Friday."],
  ["members", "Last day to change your box", "Swap or skip meals until midnight."],
  ["recipes", "A green curry from scratch", "The paste keeps for a month in the freezer."],
  ["baking", "Why your cake sinks", "Four causes, and the cure for each."],
  ["all", "The seasonal menu is here", "Twelve new dishes, half of them vegetarian."],
  ["deals", "The spice set is back in stock", "Eight jars, ground this month."],
  ["recipes", "Noodles for a tired evening", "Peanut, lime and whatever is green."],
  ["members", "Your box is packed", "Follow the delivery from your account."],
  ["baking", "Focaccia for beginners", "Hard to get wrong, and good for two days."],
  ["recipes", "Beans worth staying in for", "Slow-cooked with tomato and sage."],
  ["deals", "Knife sharpening is free this week", "Send yours back with the empty box."],
  ["all", "Vote for next month's dishes", "The five with the most votes go on the menu."],
  ["recipes", "Roast chicken, three ways", "Sunday's dinner becomes two more."],
  ["baking", "Shortbread with three ingredients", "In the oven in ten minutes."],
  ["members", "How was this week's box?", "Two questions help us choose the next one."],
  ["deals", "Gift cards with 10% extra", "Sent by e-mail on the day you choose."],
  ["recipes", "Mushroom risotto without stirring", "The oven does the work."],
  ["all", "Next week's menu is open", "Choose your dinners by Thursday."],
  ["recipes", "Tonight: tomato and egg stir-fry", "Fifteen minutes from fridge to table."],
];

export const CAMPAIGNS: Partial<Record<Post[0], { campaign: string; goal?: string }>> = {
  deals: { campaign: "box-offers", goal: "purchase" },
  recipes: { campaign: "weeknight-dinners" },
  baking: { campaign: "baking-school" },
};

export const REMINDERS = [
  {
    label: "start-dinner",
    time: "17:30",
    days: ["mon", "tue", "wed", "thu", "fri"],
    category: "reminders",
    payload: { title: "Time to start dinner", body: "Tonight's recipe is waiting.", url: "/tonight" },
  },
  {
    label: "shopping-list",
    time: "10:00",
    days: ["sat"],
    category: "reminders",
    payload: { title: "Your shopping list", body: "Everything for next week, sorted by aisle.", url: "/list" },
  },
  {
    label: "feed-the-sourdough",
    times: ["08:00", "20:00"],
    rrule: "FREQ=DAILY;INTERVAL=3",
    start: "2026-01-01",
    category: "reminders",
    unless: { event: "sourdough_fed", within: 21_600 },
    payload: {
      title: "Feed the sourdough",
      body: "Equal weights of flour and water.",
      actions: [{ action: "snooze", title: "In ten minutes", seconds: 600 }],
    },
  },
];

export const WEEKLY_MENU = {
  time: "09:00",
  days: ["sun"],
  to: { topics: ["recipes"] },
  category: "recipes",
  payload: {
    title: "This week's menu",
    body: "Five dinners and one shopping list.",
    locales: { ja: { title: "今週の献立", body: "夕食5回分と買い物リストです。" } },
  },
};

export const UPCOMING = { title: "The weekend sale has begun", body: "A fifth off every box until Monday." };
