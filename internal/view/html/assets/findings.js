// Findings: why the hot code is slow. They head the list of functions, and stand beside their instructions.

function findingsPanel(index) {
  const item = finding => {
    const [id, offset] = finding.at[0], f = index.byID.get(id);
    const content = [el("b", finding.percent.toFixed(1), "% ", finding.kind), el("span.faint.cut", finding.place)];
    return titled(link(fragment(f, offset), content), `${finding.text} ${finding.advice}`);
  };
  return Object.assign(el("details.findings", el("summary", "Why it is slow"), index.findings.filter(Boolean).map(item)), { open: true });
}

// findingAt returns the finding that stands beside a row of a listing, if there is one.
const findingAt = (index, listing, row) => index.findings?.[listing.extra[row]?.finding - 1];
