// Runs after the page's own script: uses the page, and writes down what it shows.
"use strict";
{
  const first = () => document.querySelector("#rows td").textContent;
  const seen = { cells: document.querySelectorAll(".cell").length, count: document.getElementById("count").textContent, largest: first() };
  document.querySelector("th[data-key=name] button").click();
  seen.firstByName = first();
  document.querySelector("th[data-key=name] button").click();
  seen.lastByName = first();
  document.getElementById("more").click();
  seen.rows = document.querySelectorAll("#rows tr").length;
  document.querySelector(".cell.zoom").click();
  seen.depth = document.querySelectorAll("#path button").length;
  const filter = document.getElementById("filter");
  filter.value = "IMG";
  filter.dispatchEvent(new Event("input"));
  seen.filtered = first();
  seen.injected = document.querySelectorAll("img").length;
  document.body.textContent = `probe:${encodeURIComponent(JSON.stringify(seen))}:`;
}
