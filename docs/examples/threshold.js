// A split conformal threshold that speaks JSON lines:
//
//     certcp check --command "node docs/examples/threshold.js"
//
// With --floats it uses the textbook formula in floating point, which the check faults.

const readline = require("node:readline");

function floatRank(n, alpha) {
  return Math.ceil((n + 1) * (1 - alpha));
}

// The same rank in integers, from the digits that alpha prints as.
function exactRank(n, alpha) {
  const [mantissa, exponent] = alpha.toExponential().split("e");
  const digits = mantissa.replace(".", "");
  const scale = 10n ** BigInt(digits.length - 1 - Number(exponent));
  return n + 1 - Number((BigInt(n + 1) * BigInt(digits)) / scale);
}

const rank = process.argv.includes("--floats") ? floatRank : exactRank;

function threshold(scores, alpha) {
  const k = rank(scores.length, alpha);
  return k > scores.length ? Infinity : Float64Array.from(scores).sort()[k - 1];
}

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, scores, alpha } = JSON.parse(line);
  // As text, since JSON.stringify would turn Infinity into null.
  console.log(JSON.stringify({ id, answer: String(threshold(scores, alpha)) }));
});
