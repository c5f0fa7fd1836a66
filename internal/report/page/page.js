// The overview, and the choice between it and one job. The address says which: #job=ID, or #find=TEXT.

const [reportLine, ...historyLines] = byId('data').textContent.split('\n');
const report = JSON.parse(reportLine);
const indexById = new Map(report.jobs.map((job, i) => [job.job, i]));
const jobOf = id => report.jobs[indexById.get(id)];
const historyOf = job => JSON.parse(historyLines[indexById.get(job.job)]);
const jobsIn = (...states) => report.jobs.filter(job => states.includes(job.state)).length;

function netCell(job, field, format, prefix = '') {
  if (job.saved.runs + job.sampling.runs > 0) return html('span', {class: signClass(job.net[field])}, prefix + format(job.net[field]));
  return html('span', {class: 'hint'}, job.unmeasured_runs > 0 ? 'not measured' : '–');
}

const nameColumn = {title: 'Job', class: 'name', cell: jobLink};
const stateColumn = {title: 'State', cell: job => badge(job.state)};
const measuredFirst = field => job => job.saved.runs + job.sampling.runs > 0 ? job.net[field] : -Number.MAX_SAFE_INTEGER;
const jobColumns = [
  nameColumn,
  {title: 'Id', cell: job => html('span', {class: 'id'}, job.job)},
  stateColumn,
  {title: 'Recent runs', cell: job => sparkline(runsOf(historyOf(job).plot))},
  {title: 'Runs', class: 'number', cell: job => wholeNumbers.format(job.run_count), order: job => job.run_count},
  {title: 'Running time', class: 'number', cell: job => duration(job.total_seconds), order: job => job.total_seconds},
  {title: 'Time saved, net', class: 'number', cell: job => netCell(job, 'seconds', duration), order: measuredFirst('seconds')},
  {
    title: 'Memory saved (~ estimated)', class: 'number', order: measuredFirst('mb_seconds'),
    cell: job => netCell(job, 'mb_seconds', memory, job.net.estimated ? '~ ' : ''),
  },
];
let sortedBy = jobColumns.find(column => column.title === 'Running time');

function sortingHeading(column) {
  const sort = () => { sortedBy = column; drawJobs(); };
  return html('th', {class: column.class, 'aria-sort': column === sortedBy ? 'descending' : undefined},
    column.order ? html('button', {click: sort}, column.title) : column.title);
}

function drawJobs() {
  const text = byId('find').value.trim().toLowerCase(), state = byId('state').value;
  const jobs = report.jobs
    .filter(job => (!state || job.state === state) && (job.name.toLowerCase().includes(text) || job.job.startsWith(text)))
    .sort((a, b) => sortedBy.order(b) - sortedBy.order(a));
  const none = report.jobs.length ? 'No job matches.' : 'No job is known yet. Run one through the shim, or import history.';
  paged(byId('jobs'), jobs, 50, shown => shown.length ? table(jobColumns, shown, sortingHeading) : hint(none));
}

function drawSetbacks() {
  const counts = ['regression', 'fallback'].map(kind => count(report.setbacks.filter(setback => setback.kind === kind).length, kind));
  byId('setback-counts').append(report.setbacks.length ? `${counts.join(' and ')}, newest first.` : 'None: no tuned run has failed and no best has stopped winning.');
  paged(byId('setbacks'), report.setbacks, 3, shown => shown.map(setback => setbackView(setback, jobOf(setback.job))));
}

function drawOverview() {
  byId('period').append(report.since ? `Runs from ${day(report.since)} to ${minute(report.generated)}` : minute(report.generated));
  byId('savings').append(...savingsView(report,
    tile('Jobs tuned', [wholeNumbers.format(jobsIn('tuned', 'pinned')), html('span', {class: 'margin'}, `of ${wholeNumbers.format(report.jobs.length)}`)], '', [
      ['Best withheld', wholeNumbers.format(jobsIn('withheld'))],
      ['No best yet', wholeNumbers.format(jobsIn('no-best', 'unchecked'))],
      ['Not resumable', wholeNumbers.format(jobsIn('not-repeatable'))]])));
  drawFleet();
  drawSetbacks();
  const states = [...new Set(report.jobs.map(job => job.state))].sort();
  byId('state').append(html('option', {value: ''}, 'Every state'),
    ...states.map(state => html('option', {value: state}, `${state.replace('-', ' ')} (${wholeNumbers.format(jobsIn(state))})`)));
  byId('find').value = address().get('find') ?? '';
  drawJobs();
}

const address = () => new URLSearchParams(location.hash.slice(1));
let overviewScroll = 0;

function route() {
  const job = jobOf(address().get('job'));
  byId('job').replaceChildren(job ? jobView(job, historyOf(job), ...[report.setbacks, report.alerts].map(list => list.filter(item => item.job === job.job))) : '');
  byId('job').hidden = !job;
  byId('overview').hidden = Boolean(job);
  document.title = `${job ? `${job.name} · ` : ''}hive-advise report`;
  scrollTo(0, job ? 0 : overviewScroll);
}

byId('find').addEventListener('input', drawJobs);
byId('state').addEventListener('change', drawJobs);
byId('overview').addEventListener('click', () => { overviewScroll = scrollY; });
addEventListener('hashchange', route);
drawOverview();
route();
