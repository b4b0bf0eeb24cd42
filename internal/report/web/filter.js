
// The grid's filters live in the address's query, which a reload and the viewer's own addresses leave alone.
const filterNames = ["only", "slice", "cause", "words"];

const grids = () => [...document.querySelectorAll(".tasks")];
const queryKey = (grid, name) => (grid === grids()[0] ? name : `${grid.dataset.group}.${name}`);
const controlOf = (grid, name) => grid.querySelector("form").elements[name];
const folded = (text) => text.normalize("NFC").toLowerCase();

function filterGrid(grid) {
  const [only, slice, cause, typed] = filterNames.map((name) => controlOf(grid, name)?.value ?? "");
  const words = folded(typed).match(/\S+/g) ?? [], marksSquares = Boolean(only || cause);
  const matches = ({ dataset }) =>
    (!only || dataset.is.split(" ").includes(only)) && (!cause || dataset.cause === cause);
  const rows = grid.querySelector("tbody").children;
  let count = 0;
  for (const row of rows) {
    const squares = [...row.querySelectorAll(".mark")];
    for (const square of squares) square.classList.toggle("match", marksSquares && matches(square));
    const hasWords = words.every((word) => folded(row.dataset.words).includes(word));
    row.hidden = !(hasWords && (!slice || row.dataset.slice === slice) && squares.some(matches));
    count += !row.hidden;
  }
  grid.classList.toggle("marking", marksSquares);
  grid.querySelector("output").value = count === rows.length ? count : `${count} of ${rows.length}`;
  for (const button of grid.parentNode.querySelectorAll(".slice button")) {
    button.setAttribute("aria-pressed", button.value === slice);
  }
}

function saveFilters(grid) {
  const url = new URL(location.href);
  for (const name of filterNames) {
    const value = controlOf(grid, name)?.value;
    if (value) url.searchParams.set(queryKey(grid, name), value);
    else url.searchParams.delete(queryKey(grid, name));
  }
  filterGrid(grid);
  history.replaceState(null, "", url);
}

// restoreFilters must be called again when the overview is replaced.
function restoreFilters() {
  const query = new URLSearchParams(location.search);
  for (const grid of grids()) {
    for (const name of filterNames) {
      const control = controlOf(grid, name);
      if (control) control.value = query.get(queryKey(grid, name)) ?? "";
    }
    filterGrid(grid);
  }
}

addEventListener("input", ({ target }) => target.closest(".tasks") && saveFilters(target.closest(".tasks")));
addEventListener("submit", (event) => event.preventDefault());
addEventListener("click", ({ target }) => {
  const button = target.closest(".slice button");
  if (!button) return;
  const grid = button.closest(".group").querySelector(".tasks"), control = controlOf(grid, "slice");
  control.value = control.value === button.value ? "" : button.value;
  saveFilters(grid);
  if (control.value) grid.scrollIntoView();
});
restoreFilters();
