/** Feeds written for the tests, in the shapes that common publishing software gives. All have the same two posts. */

export const BLOG = "https://blog.example.com";

export interface Post {
  slug: string;
  /** XML, as it stands in the feed. */
  title?: string;
  date?: number;
  link?: string;
  /** Null for none. */
  guid?: string | null;
  more?: string;
}

/** Plain RSS 2.0. */
export function rss(posts: Post[], declaration = '<?xml version="1.0" encoding="UTF-8"?>'): string {
  const items = posts.map(({ slug, title = slug, date, link = `${BLOG}/${slug}`, guid = `${BLOG}/?p=${slug}`, more }) =>
    [
      `<item><title>${title}</title><link>${link}</link>`,
      guid === null ? "" : `<guid isPermaLink="false">${guid}</guid>`,
      date ? `<pubDate>${new Date(date).toUTCString()}</pubDate>` : "",
      `${more ?? `<description>About ${slug}</description>`}</item>`,
    ].join(""),
  );
  return `${declaration}\n<rss version="2.0"><channel><title>The Bakery</title><link>${BLOG}</link>\n${items.join("\n")}\n</channel></rss>\n`;
}

const page = (links: string) =>
  `<!DOCTYPE html>\n<html lang="en"><head><title>The Bakery</title>${links}</head><body><h1>The Bakery</h1></body></html>`;

const WORDPRESS = `<?xml version="1.0" encoding="UTF-8"?><rss version="2.0"
	xmlns:content="http://purl.org/rss/1.0/modules/content/"
	xmlns:dc="http://purl.org/dc/elements/1.1/"
	xmlns:atom="http://www.w3.org/2005/Atom"
	>

<channel>
	<title>The Bakery</title>
	<atom:link href="${BLOG}/feed/" rel="self" type="application/rss+xml" />
	<link>${BLOG}</link>
	<description></description>
	<item>
		<title>Rye &#038; spelt: it&#8217;s café day</title>
		<link>${BLOG}/rye/</link>
		<dc:creator><![CDATA[Baker]]></dc:creator>
		<pubDate>Wed, 10 Mar 2027 09:00:00 +0000</pubDate>
		<category><![CDATA[Bread]]></category>
		<guid isPermaLink="false">${BLOG}/?p=12</guid>
		<description><![CDATA[<p>Two loaves, <em>one</em> oven&#8230;</p>]]></description>
		<content:encoded><![CDATA[<p>Two loaves <img src="${BLOG}/emoji/1f35e.png" class="wp-smiley" /></p>
<figure class="wp-block-image"><img width="1024" height="683" src="${BLOG}/rye.jpg" alt="" /></figure>]]></content:encoded>
	</item>
	<item>
		<title>Opening</title>
		<link>${BLOG}/opening/</link>
		<pubDate>Mon, 01 Mar 2027 09:00:00 +0000</pubDate>
		<guid isPermaLink="false">${BLOG}/?p=1</guid>
	</item>
</channel>
</rss>
`;

const GHOST = `<?xml version="1.0" encoding="UTF-8"?><rss xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:content="http://purl.org/rss/1.0/modules/content/" version="2.0" xmlns:media="http://search.yahoo.com/mrss/"><channel><title><![CDATA[The Bakery]]></title><link>${BLOG}/</link><ttl>60</ttl><item><title><![CDATA[Rye & spelt: it’s café day]]></title><description><![CDATA[Two loaves, one oven…]]></description><link>${BLOG}/rye/</link><guid isPermaLink="false">65f0a1b2c3d4e5f601234567</guid><category><![CDATA[Bread]]></category><dc:creator><![CDATA[Baker]]></dc:creator><pubDate>Wed, 10 Mar 2027 09:00:00 GMT</pubDate><media:content url="${BLOG}/rye.jpg" medium="image"/><content:encoded><![CDATA[<img src="${BLOG}/other.jpg"><p>The whole post.</p>]]></content:encoded></item><item><title><![CDATA[Opening]]></title><link>${BLOG}/opening/</link><guid isPermaLink="false">65f0a1b2c3d4e5f601234560</guid><pubDate>Mon, 01 Mar 2027 09:00:00 GMT</pubDate></item></channel></rss>`;

// Its links are relative where the site has no base URL, and a page with no date is dated in the year 1.
const HUGO = `<?xml version="1.0" encoding="utf-8" standalone="yes"?>
<rss version="2.0" xmlns:atom="http://www.w3.org/2005/Atom">
  <channel>
    <title>The Bakery</title>
    <link>/</link>
    <item>
      <title>Opening</title>
      <link>/opening/</link>
      <pubDate>Mon, 01 Jan 0001 00:00:00 +0000</pubDate>
      <guid>/opening/</guid>
      <description></description>
    </item>
    <item>
      <title>Rye &amp; spelt: it’s café day</title>
      <link>/rye/</link>
      <pubDate>Wed, 10 Mar 2027 10:00:00 +0100</pubDate>
      <author>baker@example.com (Baker)</author>
      <category>Bread</category>
      <guid>/rye/</guid>
      <description>&lt;p&gt;&lt;img src=&#34;/rye.jpg&#34;&gt;Two loaves,&#xA;one oven&amp;hellip;&lt;/p&gt;</description>
    </item>
  </channel>
</rss>
`;

const BLOGGER = `<?xml version='1.0' encoding='UTF-8'?><?xml-stylesheet href="${BLOG}/styles/atom.css" type="text/css"?><feed xmlns='http://www.w3.org/2005/Atom'><id>tag:blogger.com,1999:blog-1</id><updated>2027-03-10T01:00:00.000-08:00</updated><title type='text'>The Bakery</title><entry><id>tag:blogger.com,1999:blog-1.post-1</id><published>2027-03-01T01:00:00.000-08:00</published><updated>2027-03-10T03:00:00.000-08:00</updated><title type='text'>Opening</title><link rel='alternate' type='text/html' href='${BLOG}/opening/'/></entry><entry><id>tag:blogger.com,1999:blog-1.post-2</id><published>2027-03-10T01:00:00.000-08:00</published><updated>2027-03-10T01:00:00.000-08:00</updated><category scheme="http://www.blogger.com/atom/ns#" term="Bread"/><title type='text'>Rye &amp; spelt: it’s café day</title><content type='html'>&lt;img width=&quot;1&quot; src=&quot;${BLOG}/tracker.gif&quot;/&gt;&lt;div class=&quot;separator&quot;&gt;&lt;img src=&quot;${BLOG}/rye.jpg&quot; /&gt;&lt;/div&gt;&lt;p&gt;Two loaves,&lt;br /&gt;one&amp;nbsp;oven…&lt;/p&gt;</content><link rel='replies' type='text/html' href='${BLOG}/rye/#comment-form'/><link rel='edit' type='application/atom+xml' href='${BLOG}/feeds/1/posts/default/2'/><link rel='alternate' type='text/html' href='http://blog.example.com/rye/'/><author><name>Baker</name></author><media:thumbnail xmlns:media="http://search.yahoo.com/mrss/" url="${BLOG}/s72-c/rye.jpg" height="72" width="72"/></entry></feed>`;

const JSON_FEED = JSON.stringify({
  version: "https://jsonfeed.org/version/1.1",
  title: "The Bakery",
  authors: [{ name: "Baker" }],
  items: [
    {
      id: "2",
      url: `${BLOG}/rye/`,
      title: "Rye & spelt: it’s café day",
      content_html: "<p>Two loaves, one oven…</p>",
      image: "/rye.jpg",
      tags: ["Bread"],
      date_published: "2027-03-10T09:00:00Z",
    },
    { id: "1", url: `${BLOG}/opening/`, content_text: "We are open.", date_published: "2027-03-01T09:00:00Z" },
  ],
});

const RDF = `<?xml version="1.0"?>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://purl.org/rss/1.0/" xmlns:dc="http://purl.org/dc/elements/1.1/">
<channel rdf:about="${BLOG}/"><title>The Bakery</title><link>${BLOG}/</link></channel>
<item rdf:about="${BLOG}/rye/"><title>Rye &amp; spelt: it’s café day</title><link>${BLOG}/rye/</link><description>&lt;img src="/rye.jpg"&gt;Two loaves, one oven…</description><dc:creator>Baker</dc:creator><dc:subject>Bread</dc:subject><dc:date>2027-03-10T09:00:00Z</dc:date></item>
<item rdf:about="${BLOG}/opening/"><title>Opening</title><link>${BLOG}/opening/</link><dc:date>2027-03-01T09:00:00Z</dc:date></item>
</rdf:RDF>`;

/** Each site's home page, and its feed with its path. */
export const SITES = {
  WordPress: {
    home: page(`<link rel="alternate" type="application/json" href="${BLOG}/wp-json/wp/v2/pages/2" />
      <link rel="alternate" type="application/rss+xml" title="Comments Feed" href="${BLOG}/comments/feed/" />
      <link rel="alternate" type="application/rss+xml" title="The Bakery &raquo; Feed" href="${BLOG}/?feed=rss2&#038;lang=en" />`),
    path: "/?feed=rss2&lang=en",
    feed: WORDPRESS,
  },
  Ghost: {
    home: page(
      `<link rel="alternate" type="application/rss+xml" title="The Bakery" href="http://blog.example.com/rss/">`,
    ),
    path: "/rss/",
    feed: GHOST,
  },
  Hugo: { home: page(""), path: "/index.xml", feed: HUGO },
  Blogger: {
    home: page(`<LINK href='/feeds/posts/default' rel='alternate' type='application/atom+xml'/>`),
    path: "/feeds/posts/default",
    feed: BLOGGER,
  },
  "JSON Feed": {
    home: page("<link rel=alternate type=application/feed+json href=feed.json>"),
    path: "/feed.json",
    feed: JSON_FEED,
  },
  "RSS 1.0": {
    home: page('<link rel="alternate" type="application/rdf+xml" href="/index.rdf">'),
    path: "/index.rdf",
    feed: RDF,
  },
};

/** The later of the two posts, as it must be read from each. */
export const LATEST_ITEM = {
  title: "Rye & spelt: it’s café day",
  summary: "Two loaves, one oven…",
  link: `${BLOG}/rye/`,
  image: `${BLOG}/rye.jpg`,
  author: "Baker",
  categories: ["Bread"],
};
