// Prints a PDF of one blue page with a line of text. Its objects lie on both sides of 3 MB of padding,
// so a viewer that asks for ranges needs more than one part.

import process from "node:process";

const stream = (content) => `<</Length ${content.length}>>\nstream\n${content}\nendstream`;
const objects = [
  "<</Type/Catalog/Pages 2 0 R>>",
  "<</Type/Pages/Kids[3 0 R]/Count 1>>",
  "<</Type/Page/Parent 2 0 R/MediaBox[0 0 200 100]/Contents 5 0 R/Resources<</Font<</F 6 0 R>>>>>>",
  stream(" ".repeat(3_000_000)),
  stream("0 0 1 rg 0 0 200 100 re f 1 g BT /F 18 Tf 20 40 Td (Annual report) Tj ET"),
  "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
];
let [pdf, table] = ["%PDF-1.4\n", `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`];
for (const [index, object] of objects.entries()) {
  table += `${String(pdf.length).padStart(10, "0")} 00000 n \n`;
  pdf += `${index + 1} 0 obj\n${object}\nendobj\n`;
}
process.stdout.write(`${pdf}${table}trailer\n<</Size ${objects.length + 1}/Root 1 0 R>>\nstartxref\n${pdf.length}\n%%EOF\n`);
