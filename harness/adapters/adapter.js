// Lets `relaycheck parser` test a Node parser.
const { parse, Rejected } = require("./plain_parser");

require("readline").createInterface({ input: process.stdin }).on("line", (digits) => {
  try {
    parse(Buffer.from(digits, "hex"));
    console.log("accept");
  } catch (error) {
    if (!(error instanceof Rejected || error instanceof SyntaxError)) throw error;
    console.log("reject");
  }
});
