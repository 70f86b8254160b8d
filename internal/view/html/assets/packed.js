// Reading the compressed parts of a page.

let unpacking = 0;

/**
 * unpack returns the data of an element. The page is marked as busy meanwhile.
 * @template Data
 * @param {string} id
 * @returns {Promise<Data>}
 */
async function unpack(id) {
  const text = atob($(id).textContent);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  document.body.ariaBusy = String(++unpacking > 0);
  try {
    return await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  } finally {
    document.body.ariaBusy = String(--unpacking > 0);
  }
}
