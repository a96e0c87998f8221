// Usage: node with_ajv.js SCHEMA FILE. Prints how many lines are valid.
"use strict";
const fs = require("fs");
const Ajv = require("ajv");

const [schemaPath, path] = process.argv.slice(2);
const validate = new Ajv({ strict: false }).compile(JSON.parse(fs.readFileSync(schemaPath, "utf8")));

function isValid(line) {
    try {
        return validate(JSON.parse(line));
    } catch {
        return false;
    }
}

// Splitting chunks is faster than readline.
let valid = 0;
let rest = "";
fs.createReadStream(path, "utf8")
    .on("data", (chunk) => {
        const lines = (rest + chunk).split("\n");
        rest = lines.pop();
        for (const line of lines) {
            valid += isValid(line);
        }
    })
    .on("end", () => console.log(valid));
