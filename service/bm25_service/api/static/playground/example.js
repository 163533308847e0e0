// BM25 ranks these short, medium, stuffed. Raw TF, or b = 0, ranks them the other way round.
export const EXAMPLE = {
  query: "solar battery",
  documents: [
    "A solar battery stores daytime power for the night.",
    "Before you add a battery to a solar roof, check how much power your home draws after dark. " +
      "A small battery is often enough, since spare solar output can go to the grid.",
    "Solar deals! Solar panels, solar lights, solar fans, solar pumps and solar gifts at the best solar " +
      "prices in town. Our solar team has sold solar goods for twenty years, and we ship to every corner of " +
      "the country within a week. Join our mailing list, follow us for weekly offers, and tell your friends " +
      "and neighbours about the big solar sale. Think solar, and get a free torch with every order " +
      "(battery not included).",
    "Let the dough rest overnight, then bake it in a hot oven until the crust turns brown.",
  ].join("\n\n"),
};
