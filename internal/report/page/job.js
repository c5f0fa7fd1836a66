// The savings, of one job or of all, and the page of one job.

function tile(title, figure, look, lines) {
  return html('div', {class: 'tile'}, html('h2', {}, title), html('div', {class: `figure ${look}`}, figure),
    html('dl', {}, lines.map(([name, value]) => [html('dt', {}, name), html('dd', {}, value)])));
}

function savingsTile(title, savings, field, format) {
  const measured = savings.saved.runs > 0;
  return tile(title, measured ? format(savings.net[field]) : 'Not measured yet', measured ? signClass(savings.net[field]) : '', [
    [measured ? `Saved by ${count(savings.saved.runs, 'tuned run')}` : 'Saved by tuned runs', measured ? format(savings.saved[field]) : 'unknown'],
    [`Spent on ${count(savings.sampling.runs, 'sampling trial')}`, format(-savings.sampling[field])],
    [`Lost in ${count(savings.failed_attempts.runs, 'failed attempt')}`, format(-savings.failed_attempts[field])],
  ]);
}

function savingsView(savings, lastTile) {
  const estimated = savings.net.estimated;
  return [
    html('div', {class: 'tiles'},
      savingsTile('Time saved, net', savings, 'seconds', duration),
      savingsTile(`Memory saved, net${estimated ? ' (estimated)' : ''}`, savings, 'mb_seconds', memory),
      lastTile),
    estimated && html('p', {class: 'hint footnote'},
      withCode('Memory is estimated from container sizes wherever YARN has not measured it; `resource_managers` in config.yml has it measured.')),
    savings.unmeasured_runs > 0 && html('p', {class: 'notice'},
      `No control run yet for ${count(savings.unmeasured_runs, 'tuned run')}, so no saving is counted for ${savings.unmeasured_runs === 1 ? 'it' : 'them'}. `,
      'The shim now and then runs a proven best’s original to compare with; it never does for a pin.'),
  ].filter(Boolean);
}

function setbackView(setback, job) {
  return html('div', {class: 'setback'},
    html('div', {}, badge(setback.kind), job && jobLink(job), html('time', {class: 'hint'}, minute(setback.at))), hint(setback.why));
}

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
      {title: 'Parameter', class: 'name', cell: change => code(change.key)},
      {title: 'Original', class: 'number', cell: change => change.from ? code(change.from) : html('span', {class: 'hint'}, 'the cluster’s')},
      {title: 'Tuned', class: 'number', cell: change => code(change.to)},
      {title: 'Why', cell: change => change.why || '–'},
    ], best.changes),
  ];
}

function jobView(job, history, setbacks) {
  const runs = runsOf(history.plot), bests = history.bests ?? [];
  const section = (title, ...content) => html('section', {}, html('h2', {}, title), ...content);
  return html('div', {},
    html('a', {href: '#'}, '← All jobs'),
    html('h1', {}, job.name, badge(job.state)),
    hint(html('span', {class: 'id'}, job.job), ` · ${history.effects}: ${history.reason}`),
    history.withheld && html('p', {class: 'notice'}, 'The best is withheld: ', withCode(history.withheld)),
    savingsView(job, tile('Running time', duration(job.total_seconds), '', [
      ['Real runs', wholeNumbers.format(job.run_count)], ['Control runs', wholeNumbers.format(job.control_runs)],
      ['Mode and engine', `${history.mode}, ${history.engine ?? 'not yet seen'}`]])),
    html('section', {},
      html('div', {class: 'toolbar'}, html('h2', {}, runs.length ? `The latest ${count(runs.length, 'run')}` : 'No run is recorded'), legend(runs)),
      runs.length > 0 && html('div', {class: 'scroll'}, plotRuns(runs, bests))),
    section('What changed, and why', bests.map(bestView),
      bests.length === 0 && hint(withCode(`The job has never had a best. \`hive-advise sample ${job.job}\` looks for one.`))),
    setbacks.length > 0 && section('Regressions and fallbacks', paged(html('div', {}), setbacks, 10, shown => shown.map(setback => setbackView(setback)))),
    history.sql && section('Latest SQL', html('pre', {}, history.sql),
      history.sql_is_cut && hint(withCode(`Cut short here; \`hive-advise show --json ${job.job}\` has all of it.`))));
}
