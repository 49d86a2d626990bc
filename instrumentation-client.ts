// Next.js runs this before the page starts. Radix's scroll lock adds a style sheet, and looks here for its nonce.
Object.assign(globalThis, { __webpack_nonce__: document.querySelector<HTMLElement>("script[nonce]")?.nonce });
