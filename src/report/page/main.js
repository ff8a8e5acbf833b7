const report = JSON.parse(document.getElementById("data").textContent);
if (report.time) document.getElementById("source").append(`, as of ${report.time}`);
Table.clusterNames = namesIn(report);
const [head, ...sections] = report.kind === "Audit" ? auditPage(report) : planPage(report);
document.querySelector("main").replaceChildren(
  head,
  ...scopeNotices(report),
  ...notices(
    report.assumptions.map((text) => `Note: ${text}`),
    "plain",
  ),
  ...sections,
);
const fitTables = () => document.querySelectorAll(".scroll").forEach(fitNames);
addEventListener("resize", fitTables);
fitTables();
