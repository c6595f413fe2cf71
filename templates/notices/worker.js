{% load static %}// The service worker. It keeps the offline page and its style, and never anything that needs a login.

const OFFLINE = "{% url 'offline' %}";
const STYLE = "{% static 'notices/offline.css' %}";

async function keepOfflinePage() {
  await (await caches.open("offline")).addAll([OFFLINE, STYLE]);
  await skipWaiting();
}

async function pageOrOffline({ preloadResponse, request }) {
  try {
    return (await preloadResponse) ?? (await fetch(request));
  } catch {
    return caches.match(OFFLINE);
  }
}

// A browser insists that each push shows something, so a settled card's notice gives way to a silent one.
async function show({ title, lines, path, cards, still_open: stillOpen, badge, silent }) {
  for (const earlier of await registration.getNotifications()) {
    const told = earlier.data.cards;
    if (earlier.silent || (told.length && !told.some((card) => stillOpen.includes(card)))) earlier.close();
  }
  await registration.showNotification(title, {
    body: lines.join("\n"),
    // A push that is repeated after a crash takes the place of the first.
    tag: cards.length ? `cards-${cards[0]}` : "",
    data: { path, cards },
    icon: "{% static 'notices/icon-192.png' %}",
    badge: "{% static 'notices/badge.png' %}",
    silent,
  });
  await navigator.setAppBadge?.(badge);
}

// Another page may hold a half-typed reply, so none is sent elsewhere.
async function openPage(path) {
  const url = new URL(path, location).href;
  const open = (await clients.matchAll({ type: "window" })).find((client) => client.url === url);
  await (open ? open.focus() : clients.openWindow(url));
}

addEventListener("install", (event) => event.waitUntil(keepOfflinePage()));
addEventListener("activate", (event) => {
  event.waitUntil(Promise.all([registration.navigationPreload?.enable(), clients.claim()]));
});
addEventListener("fetch", (event) => {
  const { request } = event;
  if (request.mode === "navigate" && request.method === "GET") event.respondWith(pageOrOffline(event));
  else if (new URL(request.url).pathname === STYLE) event.respondWith(fetch(request).catch(() => caches.match(STYLE)));
});
addEventListener("push", (event) => event.waitUntil(show(event.data.json())));
addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(openPage(event.notification.data.path));
});
