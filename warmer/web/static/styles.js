// The components' one style sheet, loaded before either is drawn.

export const styles = new CSSStyleSheet();
await styles.replace(await (await fetch(new URL("grid.css", import.meta.url))).text());
