'use strict';
// Elements and figures. Strings become text nodes here; nothing in the page parses them as HTML.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') node.addEventListener(name, value);
    else if (value !== undefined) node.setAttribute(name, value);
  }
  node.append(...children.flat(2).filter(Boolean));
  return node;
}

const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) => fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
const byId = id => document.getElementById(id);
const hint = (...text) => html('p', {class: 'hint'}, ...text);
const badge = word => html('span', {class: `badge ${word}`}, word.replace('-', ' '));
const jobLink = job => html('a', {href: `#job=${encodeURIComponent(job.job)}`, title: job.name}, job.name);

// Messages put commands between backticks.
const withCode = text => text.split('`').map((part, i) => i % 2 ? html('code', {}, part) : part);

const wholeNumbers = new Intl.NumberFormat('en', {maximumFractionDigits: 0});
const count = (n, noun) => `${wholeNumbers.format(n)} ${noun}${n === 1 ? '' : 's'}`;

function number(value) {
  const size = Math.abs(value);
  return (value < 0 ? '−' : '') + (size >= 100 || size === 0 ? wholeNumbers.format(size) : size.toFixed(1));
}

// The same steps as in the terminal.
function timeUnit(seconds) {
  const size = Math.abs(seconds);
  return size < 100 ? [1, 's'] : size < 6000 ? [60, 'min'] : [3600, 'h'];
}

function duration(seconds) {
  const [scale, unit] = timeUnit(seconds);
  return `${number(seconds / scale)} ${unit}`;
}

function memoryUnit(mbSeconds) {
  const gbHour = 1024 * 3600, size = Math.abs(mbSeconds) / gbHour;
  return size >= 10240 ? [1024 * gbHour, 'TB·h'] : size >= 0.1 ? [gbHour, 'GB·h'] : [1024, 'GB·s'];
}

function memory(mbSeconds) {
  const [scale, unit] = memoryUnit(mbSeconds);
  return `${number(mbSeconds / scale)} ${unit}`;
}

function minute(unix) {
  const local = unix - new Date(unix * 1000).getTimezoneOffset() * 60;
  return new Date(local * 1000).toISOString().slice(0, 16).replace('T', ' ');
}

const day = unix => minute(unix).slice(0, 10);
const signClass = value => value > 0 ? 'good' : value < 0 ? 'bad' : '';

// A column has a title, a cell function and perhaps a class. heading may wrap the title.
function table(columns, rows, heading = column => html('th', {class: column.class}, column.title)) {
  return html('div', {class: 'scroll'}, html('table', {},
    html('thead', {}, html('tr', {}, columns.map(heading))),
    html('tbody', {}, rows.map(row => html('tr', {}, columns.map(column => html('td', {class: column.class}, column.cell(row))))))));
}

// Draws the first items, and more at the press of a button, so that long lists cost nothing until asked for.
function paged(place, items, first, draw, shown = first) {
  const left = items.length - shown;
  const more = html('button', {class: 'more', click: () => paged(place, items, first, draw, shown + Math.max(shown, 20))},
    `Show more (${wholeNumbers.format(left)} left)`);
  place.replaceChildren(...[draw(items.slice(0, shown)), left > 0 ? more : []].flat());
  return place;
}
