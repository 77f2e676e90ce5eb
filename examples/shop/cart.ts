export const PRODUCTS = [
  { name: "teapot", about: "Cast iron, for four cups", price: 48 },
  { name: "sencha", about: "100 g of the spring harvest", price: 14 },
  { name: "whisk", about: "Cut from one piece of bamboo", price: 19 },
];

export interface Cart {
  id: string;
  items: typeof PRODUCTS;
}

export const totalOf = ({ items }: Cart): number => items.reduce((sum, { price }) => sum + price, 0);
