// What the theme leaves undone for a reader on a phone, or with the book opened from disk.

function enlarge(image) {
  const dialog = Object.assign(document.createElement("dialog"), { className: "enlarged" });
  const close = Object.assign(document.createElement("button"), { textContent: "Close" });
  dialog.append(close, Object.assign(new Image(), { src: image.src, alt: image.alt }));
  dialog.addEventListener("click", () => dialog.close());
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
}

function makeFiguresOpen() {
  for (const image of document.querySelectorAll("article img")) {
    image.tabIndex = 0;
    image.addEventListener("click", () => enlarge(image));
    image.addEventListener("keydown", (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault(); // Or the same key would press Close.
      enlarge(image);
    });
  }
}

function markCutTables() {
  const watcher = new ResizeObserver((changes) => {
    for (const { target } of changes) target.classList.toggle("is-cut", target.scrollWidth > target.clientWidth + 1);
  });
  document.querySelectorAll(".scrolls, .pst-scrollable-table-container").forEach((box) => watcher.observe(box));
}

// Sphinx's own snippets fetch each page, which a browser forbids from disk.
function showSnippets(results) {
  const words = (new URLSearchParams(location.search).get("q") ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  const addSnippets = () => {
    for (const item of results.querySelectorAll("li:not(:has(.context))")) {
      const text = window.pageTexts[item.querySelector("a").getAttribute("href").split("#")[0]] ?? "";
      const word = words.find((each) => text.toLowerCase().includes(each)) ?? "";
      const start = text.toLowerCase().indexOf(word), end = start + word.length;
      const found = Object.assign(document.createElement("mark"), { textContent: text.slice(start, end) });
      const snippet = Object.assign(document.createElement("p"), { className: "context" });
      const before = start > 100 ? text.slice(start - 100, start).replace(/^\S*/, "…") : text.slice(0, start);
      snippet.append(before, word && found, text.slice(end, end + 140).replace(/\s\S*$/, " …"));
      item.append(snippet);
    }
  };
  const texts = Object.assign(document.createElement("script"), { src: "_static/page-texts.js" });
  texts.addEventListener("load", () => {
    new MutationObserver(addSnippets).observe(results, { childList: true, subtree: true });
    addSnippets();
  });
  document.head.append(texts);
}

document.addEventListener("play", ({ target }) => {
  for (const player of document.querySelectorAll("audio")) if (player !== target) player.pause();
}, true);

document.addEventListener("click", ({ target }) => {
  target.closest("#pst-secondary-sidebar-modal a")?.closest("dialog").close();
}, true);

document.addEventListener("DOMContentLoaded", () => {
  makeFiguresOpen();
  markCutTables();
  if (location.pathname.endsWith("/search.html")) showSnippets(document.getElementById("search-results"));
  else SphinxHighlight.highlightSearchWords(); // Sphinx skips this wherever its search is loaded, which the theme does always.
});
