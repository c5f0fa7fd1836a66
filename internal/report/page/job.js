// The savings, of one job or of all, and the page of one job.

function tile(title, figure, look, lines) {
  return html('div', {class: 'tile'}, html('h2', {}, title), html('div', {class: `figure ${look}`}, figure),
    html('dl', {}, lines.map(([name, value]) => [html('dt', {}, name), html('dd', {}, value)])));
}

function savingsTile(title, savings, field, format, margin) {
  const part = amount => format(amount[field] ?? 0), cost = amount => format(-(amount[field] ?? 0));
  const figure = [part(savings.net), margin > 0 && html('span', {class: 'margin', title: 'The truth lies within this, nine times in ten.'}, ` ± ${format(margin)}`)];
  return tile(title, figure, signClass(savings.net[field]), [
    [count(savings.saved.runs, 'tuned run'), part(savings.saved)],
    [count(savings.sampling.runs, 'sampling run'), cost(savings.sampling)],
    [count(savings.failed_attempts.runs, 'failed run'), cost(savings.failed_attempts)],
  ]);
}

function savingsView(savings, lastTile) {
  const {estimated, margin_seconds: time, margin_mb_seconds: held} = savings.net;
  return [
    html('div', {class: 'tiles'},
      savingsTile('Time saved, net', savings, 'seconds', duration, time),
      savingsTile(`Memory saved, net${estimated ? ' (estimated)' : ''}`, savings, 'mb_seconds', memory, held),
      report.currency && savingsTile('Money saved, net', savings, 'money', money, held * savings.net.money / savings.net.mb_seconds),
      lastTile),
    estimated && html('p', {class: 'hint footnote'},
      withCode('Memory is estimated from container sizes wherever YARN has not measured it; `resource_managers` in config.yml has it measured.')),
    savings.unmeasured_runs > 0 && html('p', {class: 'notice'},
      `No saving is counted for ${count(savings.unmeasured_runs, 'tuned run')}, for lack of an untuned run or a trial to compare with.`),
  ].filter(Boolean);
}

function noteView(kind, job, at, text) {
  return html('div', {class: 'setback'}, html('div', {}, badge(kind), job && jobLink(job), html('time', {class: 'hint'}, minute(at))), hint(text));
}

const setbackView = (setback, job) => noteView(setback.kind, job, setback.at, setback.why);

function whyChosen(best) {
  if (best.source === 'pinned') return 'Chosen by its user, without proof.';
  const where = best.source === 'imported' ? 'on another host' : `in ${count(best.evidence ?? 0, 'run')}`;
  return best.gain ? `${best.gain}, against the original ${where}.` : `Proven ${where}.`;
}

function bestView(best) {
  const code = text => html('code', {}, text);
  return [
    html('h3', {}, `${best.withdrawn ? 'Earlier best' : 'Best'}, ${best.source} on ${minute(best.created)}`),
    html('p', {}, whyChosen(best)),
    best.withdrawn && html('p', {class: 'bad'}, `Withdrawn on ${minute(best.withdrawn)}: ${best.withdrawn_why}`),
    table([
      {title: 'Parameter', cell: change => code(change.key)},
      {title: 'For', cell: change => change.line ? `line ${change.line}` : 'every step'},
      {title: 'Before', class: 'number', cell: change => change.from ? code(change.from) : html('span', {class: 'hint'}, 'the cluster’s')},
      {title: 'After', class: 'number', cell: change => code(change.to)},
      {title: 'Why', class: 'prose', cell: change => change.why || '–'},
    ], best.changes),
  ];
}

function jobView(job, history, setbacks, alerts) {
  const runs = runsOf(history.plot), bests = history.bests ?? [];
  const section = (title, ...content) => html('section', {}, html('h2', {}, title), ...content);
  return html('div', {},
    html('a', {href: '#'}, '← All jobs'),
    html('h1', {}, job.name, badge(job.state)),
    hint(html('span', {class: 'id'}, job.job), [history.user, history.queue && `queue ${history.queue}`, `${history.effects}: ${history.reason}`].filter(Boolean).map(part => ` · ${part}`)),
    alerts.length > 0 && section('Alerts', alerts.map(alert => alertView(alert))),
    history.withheld && html('p', {class: 'notice'}, 'The best is withheld: ', withCode(history.withheld)),
    savingsView(job, tile('Running time', duration(job.total_seconds), '', [
      ['Real runs', wholeNumbers.format(job.run_count)], ['Control runs', wholeNumbers.format(job.control_runs)],
      ['Mode and engine', `${history.mode}, ${history.engine ?? 'not yet seen'}`]])),
    html('section', {},
      html('div', {class: 'toolbar'}, html('h2', {}, runs.length ? `The latest ${count(runs.length, 'run')}` : 'No run is recorded'), legend(runs)),
      runs.length > 0 && html('div', {class: 'scroll'}, plotRuns(runs, bests))),
    section('Steps', stepsView(history)),
    section('What changed, and why', bests.map(bestView),
      bests.length === 0 && hint(withCode(`The job has never had a best. For \`sample --all\`, ${history.plan}.`))),
    setbacks.length > 0 && section('Regressions and fallbacks', paged(html('div', {}), setbacks, 10, shown => shown.map(setback => setbackView(setback)))),
    history.sql && section('Latest SQL', html('pre', {}, history.sql),
      history.sql_is_cut && hint(withCode(`Cut short here; \`hive-advise show --json ${job.job}\` has all of it.`))));
}
