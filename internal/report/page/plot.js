// Plots of a job's runs. The axis is their order, as trials minutes apart would hide each other among nightly runs.

const runKinds = {
  o: ['original', 'original'], i: ['imported', 'original'], t: ['tuned', 'tuned'], c: ['control', 'control'],
  f: ['fallback', 'fallback'], s: ['sampling trial', 'trial'], l: ['learning trial', 'trial'],
};

function runsOf(plot) {
  let started = 0;
  return plot.seconds.map((seconds, i) => {
    const letter = plot.marks[i].toLowerCase();
    const [kind, look] = runKinds[letter] ?? runKinds.o;
    const failed = letter !== plot.marks[i];
    started += plot.gaps[i];
    return {started, seconds, kind, failed, look: failed ? 'failed' : look, real: letter !== 's'};
  });
}

// Each look has its own shape, so that colour is not needed to tell them apart.
const shapes = {
  original: 'M-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0',
  tuned: 'M-3.5-3.5h7v7h-7z',
  control: 'M0-6 6 0 0 6-6 0z',
  trial: 'M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0m1.6 0a2.4 2.4 0 1 1 4.8 0a2.4 2.4 0 1 1-4.8 0',
  fallback: 'M0-5.5 5.5 4.5h-11z',
  failed: 'M-5-3.5-3.5-5 0-1.5 3.5-5 5-3.5 1.5 0 5 3.5 3.5 5 0 1.5-3.5 5-5 3.5-1.5 0z',
};

const marker = (look, x, y, ...children) =>
  svg('path', {class: `run ${look}`, d: shapes[look], transform: `translate(${x} ${y})`, 'pointer-events': 'bounding-box'}, children);

function sparkline(runs) {
  const recent = runs.filter(run => run.real).slice(-24);
  const highest = Math.max(1e-9, ...recent.map(run => run.seconds));
  return svg('svg', {width: 120, height: 20, 'aria-hidden': true}, recent.map((run, i) => {
    const height = Math.max(2, 20 * run.seconds / highest);
    return svg('rect', {class: `run ${run.look}`, x: 5 * i, y: 20 - height, width: 3.5, height, rx: 1});
  }));
}

// Round values from zero, or just below the lowest, to just above the highest.
function ticksBetween(lowest, highest, unitOf) {
  const [scale, unit] = unitOf(Math.max(highest, -lowest));
  const rough = Math.max((highest - lowest) / scale, 0.1) / 5;
  const step = [1, 2, 5, 10].map(n => n * 10 ** Math.floor(Math.log10(rough))).find(n => n >= rough);
  const first = Math.floor(lowest / scale / step), last = Math.floor(highest / scale / step) + 1;
  return Array.from({length: last - first + 1}, (_, i) => (first + i) * step)
    .map(value => ({value: value * scale, label: `${Number(value.toPrecision(3)).toLocaleString('en')} ${unit}`.replace('-', '−')}));
}

const gridLines = (ticks, left, right, y) => ticks.map(tick => [
  svg('line', {class: tick.value === 0 ? 'zero' : undefined, x1: left, x2: right, y1: y(tick.value), y2: y(tick.value)}),
  svg('text', {x: left - 8, y: y(tick.value) + 4, 'text-anchor': 'end'}, tick.label)]);

function plotRuns(runs, bests) {
  const width = 1110, height = 270, left = 60, top = 24, bottom = height - 28;
  const ticks = ticksBetween(0, Math.max(...runs.map(run => run.seconds)), timeUnit);
  const x = i => left + (width - left) * (i + 0.5) / runs.length;
  const y = seconds => bottom - (bottom - top) * seconds / ticks.at(-1).value;
  const anchor = at => at > width - 60 ? 'end' : 'middle';
  const when = runs.at(-1).started - runs[0].started < 3 * 86400 ? minute : day;

  const dates = runs.map((run, i) => i % Math.ceil(runs.length / 6) === 0 &&
    svg('text', {x: x(i), y: height - 6, 'text-anchor': anchor(x(i))}, when(run.started)));
  let lastLabel = -Infinity;
  const events = bestEvents(bests, runs).map(({label, before}) => {
    const at = x(before - 0.5), fits = at - lastLabel > 110;
    if (fits) lastLabel = at;
    return [
      svg('line', {class: 'event', x1: at, x2: at, y1: top - 6, y2: bottom}),
      fits && svg('text', {x: at, y: 12, 'text-anchor': anchor(at)}, label)];
  });
  const points = runs.map((run, i) => marker(run.look, x(i), y(run.seconds),
    svg('title', {}, `${minute(run.started)}, ${run.kind}: ${duration(run.seconds)}${run.failed ? ', did not succeed' : ''}`)));
  return svg('svg', {class: 'plot', viewBox: `0 0 ${width} ${height}`, role: 'img', 'aria-label': 'The time of each run, oldest first'},
    gridLines(ticks, left, width, y), dates, events, points);
}

// When each best began and ended, as the index of the first run after it.
function bestEvents(bests, runs) {
  return bests
    .flatMap(best => [{label: `best ${best.source}`, at: best.created}, {label: 'best withdrawn', at: best.withdrawn}])
    .filter(event => event.at >= runs[0].started)
    .sort((a, b) => a.at - b.at)
    .map(({label, at}) => ({label, before: runs.filter(run => run.started <= at).length}));
}

function legend(runs) {
  return html('div', {class: 'legend'}, Object.keys(shapes).filter(look => runs.some(run => run.look === look)).map(look =>
    html('span', {}, svg('svg', {width: 14, height: 14}, marker(look, 7, 7)), look === 'failed' ? 'did not succeed' : look)));
}
