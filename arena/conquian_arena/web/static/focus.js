// For pages that replace parts of themselves.
"use strict";

/** Calls `replace`, and gives the focus to the twin of the element that had it. */
function keepingFocus(replace) {
  const nameOf = (element) => element.getAttribute("href") ?? (element.id || element.textContent);
  const focused = document.activeElement;
  const alike = () =>
    [...document.getElementsByTagName(focused.tagName)].filter(
      (element) => nameOf(element) === nameOf(focused),
    );
  const place = alike().indexOf(focused);
  replace();
  if (!focused.isConnected) alike()[place]?.focus({ preventScroll: true });
}
