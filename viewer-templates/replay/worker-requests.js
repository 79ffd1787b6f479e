// How a worker loads the bytes that the page gives it, and its XMLHttpRequest.
/* exported workerAddresses, patchWorkerRequests */

/** @typedef {(bytes: Uint8Array<ArrayBuffer>, type: string) => string} AddressOf */

/**
 * Runs in the worker, so it can use nothing outside itself. In WebKit, the worker of a file can read
 * no blob, and gets `data:` addresses.
 * @returns {AddressOf}
 */
function workerAddresses() {
  /** @type {AddressOf} */
  const asBlob = (bytes, type) => URL.createObjectURL(new Blob([bytes], { type }));
  try {
    const trial = new XMLHttpRequest();
    trial.open("GET", asBlob(new Uint8Array(1), "text/plain"), false);
    trial.send();
    return asBlob;
  } catch {
    return (bytes, type) => {
      let binary = "";
      for (let at = 0; at < bytes.length; at += 8192) binary += String.fromCharCode(...bytes.subarray(at, at + 8192));
      return `data:${type}${type.includes("charset") ? "" : ";charset=utf-8"};base64,${btoa(binary)}`;
    };
  }
}

/**
 * Runs in the worker, so it can use nothing outside itself. A request gets its answer by the worker's
 * `fetch`, and then really loads an address that holds it. A synchronous one cannot wait for the page.
 * @param {AddressOf} addressOf
 */
function patchWorkerRequests(addressOf) {
  self.XMLHttpRequest = class extends XMLHttpRequest {
    /** @type {{url: string, method: string, headers: Headers} | undefined} */
    #asked;
    /** @type {Response | undefined} */
    #answer;

    get #received() {
      return this.readyState >= this.HEADERS_RECEIVED ? this.#answer : undefined;
    }

    /** @type {(method: string, address: string | URL, isAsync?: boolean) => void} */
    open(method, address, isAsync = true) {
      const url = new URL(address, location.href).href;
      this.#asked = isAsync && url.startsWith("http") ? { url, method, headers: new Headers() } : undefined;
      this.#answer = undefined;
      // In Firefox, a worker's request that is opened twice sends no events.
      if (!this.#asked) super.open(method, url, isAsync);
    }

    /** @type {(name: string, value: string) => void} */
    setRequestHeader(name, value) {
      if (this.#asked) this.#asked.headers.append(name, value);
      else super.setRequestHeader(name, value);
    }

    /** @param {XMLHttpRequestBodyInit | null} [body] */
    send(body) {
      const asked = this.#asked;
      if (!asked) return super.send(body);
      const hasBody = !/^(get|head)$/i.test(asked.method);
      fetch(asked.url, { ...asked, body: hasBody ? body : null }).then(async (answer) => {
        const bytes = new Uint8Array(await answer.arrayBuffer());
        if (this.#asked !== asked) return;
        this.#answer = answer;
        const address = addressOf(bytes, answer.headers.get("content-type") ?? "");
        this.addEventListener("loadend", () => URL.revokeObjectURL(address), { once: true });
        super.open("GET", address);
        super.send();
      });
    }

    abort() {
      this.#asked = undefined;
      super.abort();
    }

    get readyState() {
      return this.#asked && !this.#answer ? this.OPENED : super.readyState;
    }

    get status() {
      return this.#received?.status ?? super.status;
    }

    /** @param {string} name */
    getResponseHeader(name) {
      return this.#received?.headers.get(name) ?? super.getResponseHeader(name);
    }
  };
}
