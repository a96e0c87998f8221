#include "report/html/parts.h"

/* Browsers ignore the style sheet unless this is its hash. After a change, test_html.py gives the new one. */
#define STYLE_HASH "sha256-un73Le6UHdjra2O2bb04WIsJCRD2NBymnbmnGKORRPk="

static const char *const STYLE[] = {
    ":root{color-scheme:light dark;--page:#f5f6f8;--card:#fff;--ink:#1c2128;--faint:#59636e;--line:#d5dae0;",
    "--good:#166c33;--bad:#bb1b2a;--warn:#835700;--known:#6439b8}",
    "@media(prefers-color-scheme:dark){:root{--page:#0e1116;--card:#171c23;--ink:#e4e9ef;--faint:#9aa5b1;",
    "--line:#353d48;--good:#62cf7e;--bad:#ff8c85;--warn:#e5b646;--known:#c3a2ff}}",
    "*{box-sizing:border-box}",
    "body{max-width:76rem;margin:auto;padding:1rem 1.25rem 3rem;background:var(--page);color:var(--ink);",
    "font:15px/1.45 system-ui,sans-serif;overflow-wrap:anywhere}",
    "h1{margin:0 0 .6rem;font-size:1rem;color:var(--faint)}h2{margin:1.4rem 0 .4rem;font-size:1.1rem}",
    "h2.report{margin-top:2.5rem;border-bottom:2px solid;font-size:1.4rem}",
    "h3{margin:0 0 .6rem;font-size:1rem}p{margin:0}a{color:inherit}small,dt,summary{color:var(--faint)}",
    "code,pre,text{font:12.5px/1.45 "
    "ui-monospace,monospace}code,pre{white-space:pre-wrap;unicode-bidi:isolate}",
    "summary{cursor:pointer}article>details,#matrix>details{margin-top:.4rem}",
    "dl{display:grid;grid-template-columns:6rem minmax(0,1fr);gap:.2rem .6rem;margin:0;align-items:baseline}",
    "dd{margin:0}",
    ".card,.verdict{margin-bottom:.7rem;padding:.8rem 1rem;border:1px solid var(--line);border-radius:8px;",
    "background:var(--card)}",

    /* Each state has a sign as well as a colour. */
    ".held,.pass{--tone:var(--good);--sign:'✓'}.broken,.fail{--tone:var(--bad);--sign:'✕'}",
    ".warned,.warn{--tone:var(--warn);--sign:'!'}.known{--tone:var(--known);--sign:'≈'}",
    ".untested,.skip{--tone:var(--faint);--sign:'–'}",
    ".sign{color:var(--tone);white-space:nowrap}.sign::before{content:var(--sign);margin-right:.3em}",
    ".chip{display:inline-block;padding:.1rem .4rem;border:1px solid transparent;border-radius:5px;",
    "background:color-mix(in srgb,var(--tone) 10%,var(--card));font-size:.78rem;text-decoration:none}",
    ".chip.broken,.chip.warned,.chip.known{border-color:var(--tone);font-weight:700}",
    ".chip.broken{background:var(--tone);color:var(--card)}",
    ".chip.untested{border:1px dashed var(--line);background:none}h3 "
    ".chip{margin-right:.3rem;font-size:.9rem}",

    "header{display:grid;grid-template-columns:repeat(auto-fit,minmax(min(19rem,100%),1fr));gap:0 .7rem}",
    ".verdict{border-left:6px solid var(--tone)}.verdict strong{font-size:1.8rem}.verdict a{font-weight:700}",
    ".verdict dl{grid-template-columns:5.6rem minmax(0,1fr)}.unjudged{color:var(--faint)}",
    ".effect{margin:-.3rem 0 .7rem 1.5rem;padding:.5rem 1rem}.effect h3{margin:0;font-weight:400}",
    ".doubt{margin:.4rem 0 .6rem;padding-left:.6rem;border-left:4px solid var(--warn)}",
    ".legend{margin-bottom:.4rem;font-size:.82rem}.legend span{margin-right:.7rem}",
    "#matrix.card{display:grid;gap:5px}",
    "#matrix.card div{display:grid;grid-template-columns:repeat(auto-fill,minmax(4.45rem,1fr));gap:3px}",
    "#matrix.card .chip{padding:.1rem .25rem;font-size:.74rem}",
    ".scroll{overflow-x:auto;padding:.3rem 1rem}table{width:100%;border-collapse:collapse;font-size:.9rem}",
    "td,th{padding:.3rem .8rem .3rem 0;text-align:left;vertical-align:baseline;overflow-wrap:normal}",
    "tr+tr{border-top:1px solid var(--line)}td b{white-space:nowrap}#choices th:first-child{width:4rem}",
    ".pairs tbody{display:block;columns:24rem;column-gap:2rem}.pairs td{padding:.15rem 0}",
    ".pairs tr{display:grid;grid-template-columns:3.2rem 1fr;border:0;break-inside:avoid}",

    ".sequence{margin:.8rem 0;padding:0;list-style:none}",
    ".sequence li{display:grid;grid-template-columns:4.6rem minmax(0,2fr) minmax(0,3fr);gap:0 .5rem;",
    "--back:var(--card);background:var(--back)}",
    ".sequence small{padding-top:.85rem;text-align:right;font-size:.75rem;font-variant-numeric:tabular-nums}",
    ".actors{display:flex;align-items:end}.actors div{flex:1;min-width:0;text-align:center;font-size:.8rem}",
    ".actors div>*{display:inline-block;padding:.15rem .35rem;border:1px solid "
    "var(--faint);border-radius:5px}",
    ".actors b{background:var(--ink);color:var(--card)}",
    ".lanes{position:relative;min-height:32px}.lanes>svg{position:absolute;width:100%;height:100%}",
    "svg{overflow:visible;fill:currentColor;stroke:currentColor;stroke-width:1.3}",
    ".life{stroke:var(--line);stroke-width:2}.dashed{stroke-dasharray:4 3}",
    "text{stroke:var(--back);stroke-width:4;paint-order:stroke}",
    ".step p{align-self:center;padding:.2rem .4rem .2rem 0;color:var(--faint);font-size:.85rem}",
    ".sequence .marked{--back:color-mix(in srgb,var(--bad) 11%,var(--card));border-radius:5px;",
    "outline:1.5px solid var(--bad)}",
    ".marked svg{color:var(--bad);stroke-width:2.6}.marked text{font-weight:700}.marked p{color:var(--ink)}",
    ".spoken{position:absolute;width:1px;height:1px;overflow:hidden;clip-path:inset(50%)}",

    "@media(max-width:46rem){body{padding:.6rem}.card{padding:.6rem}.wide{display:none}",
    "article dl,dl.card{display:block}article dt,.card dt{margin-top:.4rem;font-size:.8rem}",
    ".sequence li{grid-template-columns:3.4rem minmax(0,1fr)}.step p{grid-column:1/-1;padding:.2rem .4rem}}",
};

void html_style(FILE *out) {
    fputs("<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; base-uri 'none'; "
          "form-action 'none'; style-src '" STYLE_HASH "'\">\n<style>",
          out);
    for (size_t i = 0; i < COUNT_OF(STYLE); i++) {
        fputs(STYLE[i], out);
    }
    fputs("</style>\n", out);
}
