// Draws each plot at the size that it has on the screen, so that its text stays readable.
{
  const MARGIN = { left: 48, right: 14, top: 22, bottom: 38 };
  const short = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

  function add(parent, name, attributes, text = "") {
    const element = document.createElementNS(parent.namespaceURI, name);
    for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
    element.textContent = text;
    return parent.appendChild(element);
  }

  // Empties the plot, and gives the functions from values to pixels.
  function scales(svg, [left, right], top) {
    const { width, height } = svg.getBoundingClientRect();
    const across = width - MARGIN.left - MARGIN.right;
    const up = height - MARGIN.top - MARGIN.bottom;
    svg.replaceChildren();
    return {
      x: (value) => MARGIN.left + (across * (value - left)) / (right - left),
      y: (value) => MARGIN.top + up * (1 - value / top),
      width,
    };
  }

  function addLevel(svg, { y, width }, level, value) {
    add(svg, "path", { class: "rule", d: `M${MARGIN.left},${y(level)}H${width - MARGIN.right}` });
    const place = { x: MARGIN.left - 7, y: y(level) + 4, "text-anchor": "end" };
    add(svg, "text", place, short.format(value));
  }

  // A null point leaves a gap. A point with no neighbour needs a dot to be seen.
  function addLine(svg, points, colour, dash = "") {
    const steps = points.map((point, at) => (point ? (points[at - 1] ? "L" : "M") + point : ""));
    add(svg, "path", { class: `line ${colour} ${dash}`, d: steps.join("") });
    const isAlone = (at) => !points[at - 1] && !points[at + 1];
    const dots = points.filter((point, at) => point && (points.length <= 30 || isAlone(at)));
    add(svg, "path", { class: `line dots ${colour}`, d: dots.map((dot) => `M${dot}h0`).join("") });
  }

  function ranks(svg, { points }) {
    const logs = points.map((point) => point.map(Math.log10));
    const [right, top] = [logs.at(-1)[0], logs[0][1]].map((most) => Math.max(Math.ceil(most), 1));
    return () => {
      const plot = scales(svg, [0, right], top);
      const { x, y } = plot;
      for (let power = 0; power <= top; power++) addLevel(svg, plot, power, 10 ** power);
      for (let power = 0; power <= right; power++) {
        add(svg, "path", { class: "rule", d: `M${x(power)},${y(0)}V${y(top)}` });
        const place = { x: x(power), y: y(0) + 17, "text-anchor": "middle" };
        add(svg, "text", place, short.format(10 ** power));
      }
      add(svg, "text", { x: MARGIN.left - 7, y: 10, "text-anchor": "end" }, "count");
      add(svg, "text", { x: x(right / 2), y: y(0) + 34, "text-anchor": "middle" }, "rank");
      addLine(svg, logs.map(([rank, count]) => [x(rank), y(count)]), "s0");
    };
  }

  function lines(svg, { places, values, figures }) {
    const card = svg.parentNode;
    const all = (selector) => [...card.querySelectorAll(selector)];
    const [[slider], boxes] = [all("[type=range]"), all("[type=checkbox]")];
    const names = all("ol[hidden] li").map((item) => item.textContent);
    const keys = all("fieldset .key").map((key) => key.textContent);
    let plot;

    function addNames() {
      let free = 0;
      places.forEach((place, at) => {
        if (plot.x(place) < free) return;
        const name = names[at].length > 18 ? `…${names[at].slice(-17)}` : names[at];
        const label = add(svg, "text", { y: plot.y(0) + 19 }, name);
        const width = label.getComputedTextLength();
        const start = Math.max(Math.min(plot.x(place) - width / 2, plot.width - width), 0);
        if (start < free) return label.remove();
        label.setAttribute("x", start);
        add(svg, "path", { class: "rule", d: `M${plot.x(place)},${plot.y(0)}v5` });
        free = start + width + 24;
      });
    }

    function readOut() {
      const at = slider.valueAsNumber;
      svg.querySelector(".cursor").setAttribute("d", `M${plot.x(places[at])},${MARGIN.top}V${plot.y(0)}`);
      const [where, ...cells] = all(".reading b");
      where.textContent = names[at];
      cells.forEach((cell, line) => (cell.textContent = figures[line][at]));
      const said = keys.flatMap((key, line) => (boxes[line].checked ? `${key} ${figures[line][at]}` : []));
      slider.setAttribute("aria-valuetext", `${names[at]}: ${said.join(", ")}`);
    }

    function draw() {
      const ticked = values.filter((_, line) => boxes[line].checked);
      const most = Math.max(0, ...ticked.map((line) => Math.max(...line))) || 1;
      const unit = 10 ** Math.floor(Math.log10(most / 5));
      const step = [1, 2, 5, 10].map((times) => times * unit).find((size) => most / size <= 5);
      const levels = Math.ceil(most / step);
      plot = scales(svg, [places[0], places.at(-1)], levels * step);
      for (let level = 0; level <= levels; level++) addLevel(svg, plot, level * step, level * step);
      addNames();
      add(svg, "path", { class: "cursor" });
      values.forEach((line, number) => {
        const points = line.map((value, at) => value !== null && [plot.x(places[at]), plot.y(value)]);
        if (boxes[number].checked) addLine(svg, points, `s${number % 8}`, `d${Math.floor(number / 8)}`);
      });
      readOut();
    }

    function follow(event) {
      const pointer = event.clientX - svg.getBoundingClientRect().left;
      const distances = places.map((place) => Math.abs(plot.x(place) - pointer));
      slider.value = distances.indexOf(Math.min(...distances));
      readOut();
    }

    svg.addEventListener("pointermove", follow);
    svg.addEventListener("pointerdown", follow);
    slider.addEventListener("input", readOut);
    for (const box of boxes) box.addEventListener("change", draw);
    return draw;
  }

  for (const svg of document.querySelectorAll(".plot")) {
    const data = JSON.parse(svg.dataset.plot);
    const draw = { ranks, lines }[data.kind](svg, data);
    draw();
    new ResizeObserver(draw).observe(svg.parentNode);
  }
}
