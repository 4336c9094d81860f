// A value that the browser keeps. Where storage is full or forbidden, it lasts until the page is left.

export class Stored {
  #area;
  #key;
  #initial;
  #unsaved;

  // `area` is "localStorage", which lasts, or "sessionStorage", which ends with the tab.
  constructor(area, name, initial) {
    [this.#area, this.#key, this.#initial] = [area, `mbsp.${name}`, initial];
  }

  get value() {
    try {
      return this.#unsaved ?? JSON.parse(window[this.#area].getItem(this.#key)) ?? this.#initial;
    } catch {
      return this.#initial;
    }
  }

  set value(value) {
    try {
      window[this.#area].setItem(this.#key, JSON.stringify(value));
      this.#unsaved = undefined;
    } catch {
      this.#unsaved = value;
    }
  }
}
