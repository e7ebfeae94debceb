// Signing in from a link, uploading, and keeping an entrant's or the organiser's page up to date.
"use strict";
{
  const byId = (id) => document.getElementById(id);
  const isWaiting = () => document.querySelector(".badge.waiting") !== null;

  function takeToken() {
    if (!byId("token") || !location.hash || location.hash === "#main") return;
    byId("token").value = location.hash.slice(1);
    history.replaceState(null, "", location.pathname); // out of the address bar
    // It waits for a press, or a stranger's link could sign someone in as that stranger.
    byId("token").labels[0].firstChild.textContent = "Your link is filled in. Press Sign in.";
    byId("token").form.querySelector("button").focus();
  }

  function swapIn(page) {
    for (const part of document.querySelectorAll("[data-live]")) {
      const fresh = page.getElementById(part.id);
      if (!part.isEqualNode(fresh) && !part.querySelector(":popover-open")) part.replaceWith(fresh);
    }
  }

  // An entrant's page is fetched only when its stamp has changed, since a class has many open.
  async function refresh() {
    const following = byId("following").dataset;
    if (following.status) {
      const response = await fetch(following.status);
      if (response.ok) {
        const { summary, stamp } = await response.json();
        byId("summary").textContent = summary;
        if (stamp === following.stamp) return;
      }
    }
    const response = await fetch(following.page);
    if (response.status === 401) return location.replace(following.page);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (!page.getElementById("following")) return;
    if (Boolean(page.getElementById("upload")) !== Boolean(byId("upload"))) {
      return location.replace(following.page); // uploads have closed, or opened again
    }
    keepingFocus(() => swapIn(page));
    following.stamp = page.getElementById("following").dataset.stamp;
    if (byId("sending")?.dataset.sent && !isWaiting()) {
      say(`${document.querySelector("#uploads .badge").textContent}: see below.`);
    }
  }

  async function follow(tick) {
    const due = isWaiting() || tick % 4 === 3;
    if (due && !document.hidden) await refresh().catch(() => {}); // the next one may get through
    setTimeout(follow, 1000, tick + 1);
  }

  function say(text, sent = "") {
    Object.assign(byId("sending"), { textContent: text }).dataset.sent = sent;
  }

  async function send(form) {
    if (form.file.files[0].size > form.dataset.most) return say(form.dataset.tooLarge);
    const button = form.querySelector("button");
    if (button.ariaDisabled === "true") return;
    button.ariaDisabled = "true"; // `disabled` would drop the focus
    say("Sending…");
    try {
      const response = await fetch(form.dataset.api, { method: "POST", body: new FormData(form) });
      if (!response.ok) return say((await response.json()).error);
      form.reset();
      form.key.value = (await response.json()).id; // a new key, since the next upload is another
    } catch {
      return say("It did not arrive. Send a file and not a folder, or check your connection.");
    } finally {
      button.ariaDisabled = null;
    }
    say("It has arrived, and is waiting for its trial.", "yes");
    await refresh().catch(() => {}); // `follow` tries again
  }

  function takeUploads(form) {
    form.addEventListener("submit", (event) => (event.preventDefault(), send(form)));
    // Anywhere on the page, or a near miss would open the file in place of it.
    for (const kind of ["dragover", "dragleave", "drop"]) {
      document.addEventListener(kind, (event) => {
        event.preventDefault();
        form.classList.toggle("over", kind === "dragover");
        const files = kind === "drop" ? event.dataTransfer.files : [];
        if (files.length > 1) say("Put several files in a zip, and drop that.");
        if (files.length !== 1) return;
        form.file.files = files;
        send(form);
      });
    }
  }

  // The second click of two would press whichever button has come under the pointer.
  document.addEventListener("click", (event) => {
    if (event.detail > 1 && event.target.closest("main button")) event.preventDefault();
  });
  // A page that Back brings from memory holds a key that has been used.
  addEventListener("pageshow", (event) => event.persisted && location.reload());
  addEventListener("hashchange", takeToken);
  takeToken();
  if (byId("upload")) takeUploads(byId("upload"));
  if (byId("following")) follow(0);
}
