
for (const card of document.querySelectorAll(".tasks")) {
  const form = card.querySelector("form"), rows = card.querySelectorAll("tbody tr");
  const filter = () => {
    const only = form.elements.only.value, words = form.elements.words.value.trim().toLowerCase();
    let count = 0;
    for (const row of rows) {
      const keep = (!only || row.classList.contains(only)) && row.textContent.toLowerCase().includes(words);
      row.hidden = !keep;
      count += keep;
    }
    form.querySelector("output").value = count === rows.length ? count : `${count} of ${rows.length}`;
  };
  form.oninput = filter;
  form.onsubmit = (event) => event.preventDefault();
  addEventListener("pageshow", filter); // by then a reload has restored the form
}
