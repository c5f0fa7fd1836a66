// A job's steps on a line of time, untuned and tuned, each with its findings.

function timeline(title, steps, longest, order) {
  const total = steps.reduce((sum, step) => sum + step.seconds, 0), width = 1000;
  let start = 0;
  const bars = steps.map(step => {
    const x = width * start / longest, length = Math.max(1, width * step.seconds / longest - 2);
    start += step.seconds;
    return [
      svg('rect', {class: `step shade${order.indexOf(step.step) % 3}`, x, width: length, height: 26, rx: 3}, svg('title', {}, `line ${step.line}: ${duration(step.seconds)}`)),
      length > 60 && svg('text', {x: x + 8, y: 17}, `line ${step.line}`)];
  });
  return html('div', {class: `timeline ${title.toLowerCase()}`}, html('span', {class: 'hint'}, title),
    svg('svg', {viewBox: `0 0 ${width} 26`, role: 'img', 'aria-label': `The steps, ${title.toLowerCase()}`}, bars), html('span', {class: 'number'}, duration(total)));
}

function findingView(finding) {
  return html('p', {}, html('span', {class: 'badge finding'}, finding.rule), ` ${finding.evidence}`, html('br', {}), html('span', {class: 'hint'}, withCode(finding.fix)));
}

function stepsView({before = [], after = [], findings = []}) {
  const steps = before.length ? before : after;
  if (steps.length === 0) return hint('No run has shown the times of its steps. A trial would.');
  const longest = Math.max(1e-9, ...[before, after].map(run => run.reduce((sum, step) => sum + step.seconds, 0)));
  const order = steps.map(step => step.step);
  const timeIn = run => step => {
    const seconds = run.find(other => other.step === step.step)?.seconds;
    return seconds === undefined ? '–' : duration(seconds);
  };
  const columns = [
    {title: 'Step', cell: step => step.step ? `line ${step.line}` : 'the whole call'},
    {title: 'Before', class: 'number', cell: timeIn(before)},
    {title: 'After', class: 'number', cell: timeIn(after)},
    {title: 'Findings of the original', class: 'prose', cell: step => findings.filter(finding => finding.step === step.step).map(findingView)},
  ];
  const rows = [...[...steps].sort((a, b) => b.seconds - a.seconds), ...findings.some(finding => !finding.step) ? [{}] : []];
  return [
    before.length > 0 && timeline('Before', before, longest, order), after.length > 0 && timeline('After', after, longest, order),
    paged(html('div', {}), rows, 12, shown => table(columns, shown))];
}
