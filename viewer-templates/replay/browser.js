// Parts of the browser that would reach past the archive, or that file:// takes away.
/* exported closeOtherWaysOut, excuseFileOrigin */

/**
 * The policy does not cover peer connections, and a service worker would outlive the page.
 * @param {Window} view
 */
function closeOtherWaysOut(view) {
  for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection"]) Reflect.deleteProperty(view, name);
  Reflect.deleteProperty(Object.getPrototypeOf(view.navigator), "serviceWorker");
}

/** Each file is an origin of its own, so a page may not read its linked stylesheets. */
function excuseFileOrigin() {
  for (const name of ["cssRules", "rules"]) {
    patchProperty(CSSStyleSheet.prototype, name, {
      get(_, native) {
        try {
          return native();
        } catch {
          return new CSSStyleSheet().cssRules;
        }
      },
    });
  }
}
