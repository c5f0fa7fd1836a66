// The fleet's part of the overview: the net saving over time, alerts, the plan, and the accounts by user and queue.

const money = value => `${value < 0 ? '−' : ''}${Math.abs(value).toLocaleString('en', {maximumFractionDigits: Math.abs(value) < 100 ? 2 : 0})} ${report.currency}`;

const measures = {
  mb_seconds: {title: 'Memory × time', format: memory, unit: memoryUnit},
  seconds: {title: 'Running time', format: duration, unit: timeUnit},
};

function plotGrowth(days, measure, field) {
  const width = 1110, height = 220, left = 84, right = width - 10, top = 10, bottom = height - 28, oneDay = 86400;
  let sum = 0;
  const points = [{at: days[0].start, sum}, ...days.map(d => ({at: d.start + oneDay, sum: sum += d[field]}))];
  const sums = points.map(point => point.sum);
  const ticks = ticksBetween(Math.min(...sums), Math.max(...sums), measure.unit);
  const x = at => left + (right - left) * (at - points[0].at) / (points.at(-1).at - points[0].at);
  const y = value => bottom - (bottom - top) * (value - ticks[0].value) / (ticks.at(-1).value - ticks[0].value);
  const line = points.map(point => `${x(point.at)} ${y(point.sum)}`).join('L');
  return svg('svg', {class: `plot growth ${signClass(sum)}`, viewBox: `0 0 ${width} ${height}`, role: 'img', 'aria-label': 'The net saving at the end of each day'},
    gridLines(ticks, left, right, y),
    svg('path', {class: 'area', d: `M${line}V${y(0)}z`}), svg('path', {class: 'curve', d: `M${line}`}),
    days.map((d, i) => [
      i % Math.ceil(days.length / 6) === 0 && svg('text', {x: x(d.start + oneDay / 2), y: height - 6, 'text-anchor': 'middle'}, day(d.start)),
      svg('rect', {class: 'day', x: x(d.start), y: top, width: x(d.start + oneDay) - x(d.start), height: bottom - top},
        svg('title', {}, `${day(d.start)}: ${measure.format(d[field])}, and ${measure.format(points[i + 1].sum)} so far`))]));
}

function drawGrowth() {
  const field = byId('measure').value;
  byId('growth').replaceChildren(report.days.length ? plotGrowth(report.days, measures[field], field) : hint('Nothing has been spent or saved yet.'));
}

function alertView(alert, job) {
  return noteView(alert.kind, job, alert.at, withCode(alert.message));
}

function drawNext() {
  const total = field => report.next.reduce((sum, price) => sum + field(price), 0);
  const monthly = price => 30 * price.runs_a_day * price.saving_seconds;
  byId('next-total').append(...withCode(report.next.length
    ? `\`hive-advise sample --all\` starts with ${count(report.next.length, 'job')}, for about ${duration(total(price => price.cost_seconds))}.`
    : 'No job is worth sampling just now. `hive-advise plan` says why.'));
  const columns = [
    {title: 'Sample', class: 'name', cell: price => jobLink(price)},
    {title: 'Costs', class: 'number', cell: price => `~ ${duration(price.cost_seconds)}`},
    {title: 'Saves a month', class: 'number', cell: price => `~ ${duration(monthly(price))}`},
    {title: 'Even after', class: 'number', cell: price => count(Math.ceil(price.payback_runs), 'run')},
  ];
  paged(byId('next'), report.next, 5, shown => shown.length ? table(columns, shown) : []);
}

function drawGroups(id, title) {
  const net = (title, field, format) =>
    ({title, class: 'number', cell: group => html('span', {class: signClass(group.net[field])}, format(group.net[field] ?? 0))});
  const columns = [
    {title, class: 'name', cell: group => group.name || html('span', {class: 'hint'}, 'not known')},
    {title: 'Jobs', class: 'number', cell: group => wholeNumbers.format(group.jobs)},
    net('Time, net', 'seconds', duration), net('Memory, net', 'mb_seconds', memory), report.currency && net('Money', 'money', money),
  ].filter(Boolean);
  paged(byId(id), report[id], 5, shown => table(columns, shown));
}

function drawFleet() {
  byId('measure').append(...Object.entries(measures).map(([value, measure]) => html('option', {value}, measure.title)));
  byId('measure').addEventListener('change', drawGrowth);
  drawGrowth();
  byId('alert-counts').append(report.alerts.length ? `${count(report.alerts.length, 'alert')} in the last 24 hours, the gravest first.` : 'None in the last 24 hours.');
  paged(byId('alerts'), report.alerts, 3, shown => shown.map(alert => alertView(alert, jobOf(alert.job))));
  drawNext();
  drawGroups('users', 'User');
  drawGroups('queues', 'Queue');
}
