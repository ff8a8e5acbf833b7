// A box that finds one of many keys, such as shop/Deployment/web, by what people would call it.

const MOST_CHOICES = 50;
const MOST_OTHER_MATCHES = 5;

// name, kind/name, namespace/name and the whole key
function spellingsOf(key) {
  const parts = key.toLowerCase().split("/");
  const name = parts.at(-1);
  return [name, firstPart(name), parts.slice(-2).join("/"), `${parts[0]}/${name}`, parts.join("/")];
}

// The keys that the text names, then those that it begins, then those that have it inside.
function matchesFor(text, keys) {
  const wanted = text.trim().toLowerCase();
  const ways = [
    (spelling) => spelling === wanted,
    (spelling) => spelling.startsWith(wanted),
    (spelling) => spelling.includes(wanted),
  ];
  const byWay = groupBy(keys, (key) => {
    const spellings = spellingsOf(key);
    return ways.findIndex((way) => spellings.some(way));
  });
  return ways.map((_, index) => byWay.get(index) ?? []).filter((matches) => matches.length);
}

// `box` is for typing, and `answer` says if nothing matched, or what else matched as well. The
// answer goes when typing resumes; whoever shows another choice empties it too.
function finder(noun, keys, onChoice) {
  const input = searchBox(`Find a ${noun}`);
  const choices = Object.assign(make("datalist"), { id: `${noun}s` });
  const answer = statusLine("div.answer");
  const links = (some) => commas(some.map((key) => button("link", key, () => onChoice(key))));
  input.setAttribute("list", choices.id);
  input.addEventListener("input", () => answer.replaceChildren());
  input.onfocus = input.oninput = () => {
    const offered = matchesFor(input.value, keys).flat().slice(0, MOST_CHOICES);
    choices.replaceChildren(...offered.map((key) => new Option(key)));
  };
  input.onchange = () => {
    answer.replaceChildren();
    if (!input.value.trim()) return;
    const [best, ...others] = matchesFor(input.value, keys)[0] ?? [];
    if (!best)
      return answer.append(...notices([`No ${noun} matches "${input.value}".`], "warning"));
    input.value = "";
    onChoice(best);
    if (others.length)
      answer.append(make("div", "Also matches ", firstFew(others, MOST_OTHER_MATCHES, links)));
  };
  return { box: [input, choices], answer };
}
