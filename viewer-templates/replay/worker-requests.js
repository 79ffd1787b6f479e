// XMLHttpRequest in a worker.
/* exported patchWorkerRequests */

/**
 * Runs in the worker, so it can use nothing outside itself. A request gets its answer by the worker's
 * `fetch`, and then really loads a blob that holds it. A synchronous one cannot wait for the page.
 */
function patchWorkerRequests() {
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
        const blob = await answer.blob();
        if (this.#asked !== asked) return;
        this.#answer = answer;
        const address = URL.createObjectURL(blob);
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
