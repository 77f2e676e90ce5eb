const MEANINGS = {
  SHIRASE_URL: "your Shirase's origin, such as https://push.example.com",
  SHIRASE_API_KEY: "a full key of your app (sk_…)",
  SHIRASE_PUBLIC_KEY: "your app's public key (pk_…)",
  SHIRASE_IDENTITY_SECRET: "your app's identity secret",
  PORT: "the port to listen on",
};

export function setting(name: keyof typeof MEANINGS): string {
  const value = process.env[name];
  if (value) return value;
  throw new Error(`Set ${name} to ${MEANINGS[name]}. Beside \`npm start\`, \`npm run example NAME\` sets it for you.`);
}
