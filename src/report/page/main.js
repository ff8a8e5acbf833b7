const report = JSON.parse(document.getElementById("data").textContent);
if (report.time) document.getElementById("source").append(`, as of ${report.time}`);
const [head, ...sections] = report.kind === "Audit" ? auditPage(report) : planPage(report);
document.querySelector("main").replaceChildren(
  head,
  ...notices(
    report.assumptions.map((text) => `Note: ${text}`),
    "plain",
  ),
  ...sections,
);
