// Colours for source and assembly. The patterns are rough, so that one serves every language and one every
// architecture.

const keywords = "as auto bool break case char class const constexpr continue def default defer do double else enum " +
  "extern float fn for func go goto if impl in inline int let long loop match mut new noexcept pub range return short " +
  "signed sizeof static struct switch template this typedef typename union unsafe unsigned using var void while";

const sourceTokens = new RegExp([
  /(?<comment>\/\/.*|\/\*.*?(?:\*\/|$)|^\s*\*(?:\/| .*[^;]$))/.source,
  /(?<string>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)')/.source,
  `(?<keyword>\\b(?:${keywords.replaceAll(" ", "|")})\\b)`,
  /(?<number>\b\d[\w.]*)/.source,
].join("|"), "g");

const operandTokens = new RegExp([
  /(?<comment> {2}# .*)/.source,
  /(?<register>%\w+|\b(?:[xyz]mm\d+|[re]?(?:[abcd]x|[sd]i|[sb]p|ip)|[a-z]\d\d?[bwd]?|vs\d+|cr\d|[xw]zr|lr|pc|ra)\b)/.source,
  /(?<number>[$#]?-?\b(?:0x[\da-f]+|\d+)\b)/.source,
].join("|"), "g");

function colour(text, tokens) {
  const parts = [];
  let done = 0;
  for (const match of text.matchAll(tokens)) {
    const kind = Object.keys(match.groups).find(name => match.groups[name]);
    parts.push(text.slice(done, match.index), el("span." + kind, match[0]));
    done = match.index + match[0].length;
  }
  return [parts, text.slice(done)];
}

const colourSource = text => colour(text, sourceTokens);

// colourInstruction passes the operands through wrap, if there is one, in place of colouring them.
function colourInstruction(text, wrap = operands => colour(operands, operandTokens)) {
  const [, mnemonic, operands] = text.match(/^((?:(?:lock|rep\w*|notrack|bnd) )?\S*) ?([^]*)/);
  return [el("span.mnemonic", mnemonic), " ", wrap(operands)];
}
