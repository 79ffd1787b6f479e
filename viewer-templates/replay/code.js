// Code that the import never saw: a timer's string, a written script, an unquoted handler, `eval`.
// A window can cancel its own navigations, but not those that another file starts in it. So such
// code gets its hooks here, wherever it could move another window.
/* exported MAY_NAVIGATE, withHooks, withHookedUrl, ownerOfAssigned, guardCode */

const TOKEN = /\s+|\/\/.*|\/\*[^]*?\*\/|"(?:\\[^]|[^"\\])*"|'(?:\\[^]|[^'\\])*'|`(?:\\[^]|[^`\\])*`|[\w$]+|\?\.|=>|[^]/y;
const REGEXP_TOKEN = /\/(?:\\.|\[(?:\\.|[^\]\\])*\]|[^/\\\n])+\/\w*/y;
const KEYWORD = /^(return|typeof|void|delete|new|in|of|instanceof|case|do|else|throw|await|yield|if|while|for|with|var|let|const)$/;
const OTHER_WINDOW = /^(top|parent|opener)$/;
const MAY_NAVIGATE = /\blocation\b|\b(top|parent|opener)\s*\[/;
const SETS_LOCATION = /\blocation["'`\]]*\s*(=(?!=)|\.\s*(assign\(|replace\(|\w+\s*=(?!=)))/;
const MOVES_OTHER_WINDOW = new RegExp(`\\b(top|parent|opener)\\b[^]{0,200}${SETS_LOCATION.source}|\\btop\\s*\\[`);
const PROLOGUE = "globalThis.__sim||=";
const NativeFunction = Function;
/** Whether `eval` is checked here, which blank frames and pop-ups inherit. */
let isEvalChecked = false;

/**
 * The places for the hooks of P16, found from tokens alone, since the runtime has no parser.
 * @param {string} code
 */
function hookPlaces(code) {
  /** @type {[at: number, text: string][]} */
  const places = [];
  /** Where the chain before each open bracket began. @type {number[]} */
  const outer = [];
  // `chain` is where the run of members and calls that ends here began, or -1 after an operator.
  let [chain, previous, previousAt] = [-1, "", 0];
  /** @type {(start: number, end: number) => void} */
  const wrap = (start, end) => {
    const isHooked = code.startsWith("__sim(", start) || code.endsWith("__sim(", start);
    if (start >= 0 && !isHooked) places.push([start, " __sim("], [end, ")"]);
  };
  for (let at = 0, token; at < code.length; at += token.length) {
    TOKEN.lastIndex = REGEXP_TOKEN.lastIndex = at;
    token = TOKEN.exec(code)?.[0] ?? code[at];
    if (/^(\s|\/[/*])/.test(token)) continue;
    if (token === "/" && chain < 0) token = REGEXP_TOKEN.exec(code)?.[0] ?? token;
    const isMember = previous === "." || previous === "?.";
    const next = code.slice(at + token.length, at + token.length + 40).trimStart();
    if (token === "location" && isMember) wrap(chain, previousAt);
    else if (token === "location" && next.startsWith(".")) wrap(at, at + token.length);
    else if (token === "location" && /^=(?![=>])/.test(next) && /^([;{})]|else|=>|)$/.test(previous)) {
      places.push([at, "__sim(`owner`,location,{set location(v){location=v}})."]);
    } else if (token === "[" && (OTHER_WINDOW.test(previous) || /^["'`]location["'`]/.test(next))) wrap(chain, at);
    if (/^[([{]$/.test(token)) {
      const isCondition = chain < 0 && /^(if|while|for|with)$/.test(previous);
      outer.push(token === "{" || isCondition ? -1 : chain < 0 ? at : chain);
      chain = -1;
    } else if (/^[)\]}]$/.test(token)) chain = outer.pop() ?? -1;
    else if (!isMember && token !== "." && token !== "?.") chain = /^([\w$"'`]|\/.)/.test(token) && !KEYWORD.test(token) ? at : -1;
    [previous, previousAt] = [token, at];
  }
  return places.sort(([one], [other]) => one - other);
}

/** Code that is not valid with hooks stays as it is. @type {(code: string) => string} */
function withHooks(code) {
  if (!MAY_NAVIGATE.test(code) || code.includes(PROLOGUE)) return code;
  let [hooked, done] = ["", 0];
  for (const [at, text] of hookPlaces(code)) [hooked, done] = [hooked + code.slice(done, at) + text, at];
  if (!done && !hooked) return code;
  // A comment marks it as done. It comes last, to leave "use strict" first.
  hooked += `${code.slice(done)}\n//${PROLOGUE}`;
  try {
    NativeFunction(hooked);
    return hooked;
  } catch {
    return code;
  }
}

/** @type {(url: string) => string} */
function withHookedUrl(url) {
  const [, spelled] = /^\s*javascript:([^]*)/i.exec(url) ?? [];
  const code = spelled?.replace(/%([0-7][\da-f])/gi, (_, hex) => String.fromCharCode(parseInt(hex, 16)));
  const hooked = code && withHooks(code);
  return hooked === code ? url : `javascript:${hooked.replaceAll("\n", "%0A")}`;
}

/** What an assignment to a variable named `location` is made on. @type {(current: unknown, variable: object) => object} */
function ownerOfAssigned(current, variable) {
  const standIn = standInOf(current);
  return standIn === current ? variable : Object.defineProperty({}, "location", { set: standIn.assign });
}

/**
 * A replaced `eval` would lose its caller's variables, so Trusted Types show us its code instead.
 * They cannot change it: code that would move a window is refused, and runs globally with hooks.
 * @param {any} view
 * @param {(code: string) => unknown} nativeEval
 */
function checkEval(view, nativeEval) {
  const moves = view === window ? MOVES_OTHER_WINDOW : SETS_LOCATION;
  /** @type {(text: string) => string} */
  const same = (text) => text;
  /** @type {(code: string, type: string, sink: string) => string | null} */
  const createScript = (code, _, sink) => {
    const hooked = sink === "eval" && (moves.test(code) || MOVES_OTHER_WINDOW.test(code)) ? withHooks(code) : code;
    if (hooked === code) return code;
    nativeEval(hooked);
    return null;
  };
  if (!view.trustedTypes || view.trustedTypes.defaultPolicy) return;
  view.trustedTypes.createPolicy("default", { createHTML: same, createScriptURL: same, createScript });
  isEvalChecked ||= view === window;
  const policy = view.document.createElementNS(XHTML, "meta");
  setRawAttribute(policy, "http-equiv", "Content-Security-Policy");
  setRawAttribute(policy, "content", "require-trusted-types-for 'script'");
  view.document.head?.appendChild(policy).remove();
}

/** @param {any} view */
function guardCode(view) {
  for (const name of ["setTimeout", "setInterval"]) {
    patchMethod(view, name, (_, native, [code, ...rest]) => native(typeof code === "string" ? withHooks(code) : code, ...rest));
  }
  const isAlone = view === top && !view.opener;
  // Only the Navigation API lets a window cancel its own navigations.
  if (isAlone && view.navigation) return;
  /** @type {(args: unknown[]) => unknown[]} */
  const hooked = (args) => args.map((it, index) => (index === args.length - 1 && typeof it === "string" ? withHooks(it) : it));
  view.Function = view.Function.prototype.constructor = new Proxy(view.Function, {
    apply: (native, _, args) => native(...hooked(args)),
    construct: (native, args, target) => Reflect.construct(native, hooked(args), target),
  });
  if (isAlone) return;
  const nativeEval = view.eval;
  let current = nativeEval;
  // Only a window that uses `eval` pays for the check.
  Object.defineProperty(view, "eval", {
    configurable: true,
    get() {
      checkEval(view, nativeEval);
      return current;
    },
    set(value) {
      current = value;
    },
  });
  if (isEvalChecked) checkEval(view, nativeEval);
}
