// The JavaScript API as one script, for a page that has no bundler.
export * from "willrun";
