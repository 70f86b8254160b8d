// Finding text in the assembly.

/**
 * squeeze drops case and space, in which text that is pasted from another tool differs.
 * @param {string} text
 */
const squeeze = text => text.toLowerCase().replace(/\s+/g, "");

/**
 * findRows returns the rows that have some text in their instruction or remarks, or failing that in their source. It
 * also takes an address, a name with an offset, and a whole line of a listing.
 * @param {Index} index
 * @param {Listing} listing
 * @param {string} text
 */
function findRows(index, listing, text) {
  const want = squeeze(text);
  if (!want) return [];
  const words = text.toLowerCase().split(/[\s:│]+/).filter(Boolean).map(word => word.replace(/^0x/, "").replace(/^0+(?=.)/, ""));
  const offset = parseInt(want.match(/^[^\s,]*\+0x([\da-f]+)>?$/)?.[1] ?? "", 16);
  const rows = [...listing.text.keys()].filter(row => !listing.extra[row]?.gap);
  const has = (/** @type {string} */ part) => squeeze(part).includes(want);
  const found = rows.filter(row => {
    const mnemonic = listing.text[row].split(" ", 1)[0];
    const hasAddress = words.includes(addressOf(listing, row)) && (words.length === 1 || words.some(word => word.startsWith(mnemonic)));
    return hasAddress || listing.offset[row] === offset || rowText(index, listing, row).some(has);
  });
  return found.length > 0 ? found : rows.filter(row => sourceText(listing, row).some(has));
}
