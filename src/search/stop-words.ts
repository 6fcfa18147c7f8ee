/** English words too common to tell one text from another. Negations are here too: search is by subject. */
export const STOP_WORDS: ReadonlySet<string> = new Set(
  `a about after again all also am an and any are as at be because been before being between both but by
   can could did do does doing during each for from had has have having he her here hers herself him himself
   his how i if in into is it its itself just me more most my myself no nor not of on once only or other our
   ours ourselves own same she should so some such than that the their theirs them themselves then there these
   they this those through to too until us very was we were what when where which while who whom whose why will
   with would you your yours yourself yourselves`.split(/\s+/),
);
