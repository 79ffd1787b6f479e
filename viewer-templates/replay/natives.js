// The browser's own functions, taken before they are patched, and the means of patching them.
/* exported nativeSetAttributeNS, nativeWrite, nativeFetch, nativeReplaceState, nativeParseJson, XHTML, rawAttribute,
   setRawAttribute, patchedMembers, patchMethod, patchConstructor, patchProperty, parseUrl, withoutFragment */

const nativeGetAttribute = Element.prototype.getAttribute;
const nativeSetAttribute = Element.prototype.setAttribute;
const nativeSetAttributeNS = Element.prototype.setAttributeNS;
const nativeWrite = Document.prototype.write;
const nativeFetch = window.fetch.bind(window);
const nativeReplaceState = History.prototype.replaceState;
const nativeParseJson = JSON.parse;
const XHTML = "http://www.w3.org/1999/xhtml";
/** Each patched method and property, with its owner. @type {[any, string][]} */
const patchedMembers = [];

/** @type {(element: Element, name: string) => string | null} */
const rawAttribute = (element, name) => nativeGetAttribute.call(element, name);

/** @type {(element: Element, name: string, value: string) => void} */
const setRawAttribute = (element, name, value) => nativeSetAttribute.call(element, name, value);

/**
 * Replaces a method, if the browser has it.
 * @param {any} owner
 * @param {string} name
 * @param {(self: any, native: (...args: any[]) => any, args: any[]) => any} patched
 */
function patchMethod(owner, name, patched) {
  if (typeof owner?.[name] !== "function") return;
  if (owner instanceof Object) patchedMembers.push([owner, name]);
  // A proxy keeps the name, the length and the "[native code]" that libraries test for.
  owner[name] = new Proxy(owner[name], {
    apply: (native, self, args) => patched(self, (...others) => native.apply(self, others), args),
  });
}

/**
 * Replaces a constructor, if the browser has it.
 * @param {string} name
 * @param {(native: (...args: any[]) => any, args: any[]) => any} patched
 */
function patchConstructor(name, patched) {
  const globals = /** @type {any} */ (window);
  if (!globals[name]) return;
  globals[name] = new Proxy(globals[name], {
    construct: (native, args, target) => patched((...others) => Reflect.construct(native, others, target), args),
  });
}

/**
 * Replaces a property's getter, setter or both.
 * @param {object} owner
 * @param {string} name
 * @param {{get?: (self: any, native: () => any) => any,
 *          set?: (self: any, value: any, native: (value: any) => void) => void}} patched
 */
function patchProperty(owner, name, { get, set }) {
  const native = Object.getOwnPropertyDescriptor(owner, name);
  if (!native?.configurable) return;
  patchedMembers.push([owner, name]);
  const descriptor = { ...native };
  if (get) {
    descriptor.get = function () {
      return get(this, () => native.get?.call(this));
    };
  }
  if (set) {
    descriptor.set = function (value) {
      set(this, value, (other) => native.set?.call(this, other));
    };
  }
  Object.defineProperty(owner, name, descriptor);
}

/** @type {(text: string, base?: string | URL) => URL | null} */
function parseUrl(text, base) {
  try {
    return new URL(text, base);
  } catch {
    return null;
  }
}

/** @type {(url: URL | string) => string} */
const withoutFragment = (url) => String(url).split("#")[0];
