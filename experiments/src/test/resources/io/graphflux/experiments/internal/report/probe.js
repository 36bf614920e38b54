// Goes through every setting and choice of repeats, and notes what it finds on the root element.
addEventListener("load", async () => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const pause = () => new Promise((resolve) => setTimeout(resolve, 10));
  // Axes, grids and the budget are grey, so only a policy's line has colour.
  const hasLine = (canvas) => {
    const rgba = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data;
    let coloured = 0;
    for (let i = 0; i < rgba.length; i += 4) {
      if (rgba[i + 3] > 100 && Math.abs(rgba[i] - rgba[i + 2]) > 60) coloured++;
    }
    return coloured > 100;
  };
  const seen = { drawn: [], blank: [] };
  const tags = new Set();
  for (const setting of all("#sweep button").keys()) {
    all("#sweep button")[setting].click();
    for (const choice of all("#repeats button").keys()) {
      all("#repeats button")[choice].click();
      await pause();
      for (const canvas of all("figure canvas")) {
        seen[hasLine(canvas) ? "drawn" : "blank"].push(canvas.closest("figure").textContent);
      }
      all("*").forEach((element) => tags.add(element.tagName));
    }
    all("#legend button")[0].click();
    all("#legend button")[0].click();
  }
  seen.tags = [...tags];
  seen.heading = all("h1").map((element) => element.textContent);
  seen.failures = all("#failures li").map((element) => element.textContent);
  seen.requests = performance.getEntriesByType("resource").map((entry) => entry.name);
  document.documentElement.dataset.probe = encodeURIComponent(JSON.stringify(seen));
});
