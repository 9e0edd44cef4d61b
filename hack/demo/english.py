"""A business report and a two-column paper."""

from reportlab.platypus import FrameBreak, KeepTogether

from hack.demo.typesetting import COLUMN_WIDTH, TEXT_WIDTH, Typeface, bar_chart, typeset


def transit_report():
    face = Typeface("Helvetica", "Helvetica-Bold")
    lines = [
        ["Line", "Journeys", "Change", "On time", "Cost a journey"],
        ["Harbour tram", "8,412,300", "+11.2%", "94.1%", "1.84"],
        ["Ring bus", "6,950,180", "+3.5%", "86.7%", "2.12"],
        ["Airport rail", "2,308,940", "+18.9%", "97.3%", "4.60"],
        ["Island ferry", "1,127,560", "-2.4%", "91.8%", "5.35"],
        ["Night bus", "640,020", "+26.0%", "89.5%", "3.97"],
    ]
    fleet = [
        ["Vehicle", "In service", "Electric", "Mean age"],
        ["Trams", "42", "42", "9.5"],
        ["Buses", "186", "71", "6.2"],
        ["Trains", "9", "9", "4.0"],
        ["Ferries", "5", "1", "21.4"],
    ]
    journeys = {"2019": 17.8, "2020": 9.6, "2021": 12.1, "2022": 15.9, "2023": 17.9, "2024": 19.4}
    story = [
        face.title("City Transit: The Year in Review"),
        face.body(
            "Passengers made <b>19.4 million journeys</b> on the network this year, more than in any year before. "
            "Growth came mostly from evenings and weekends, when we added trams and kept the airport line open "
            "later. This is a sample document: the city and its figures are invented."
        ),
        face.heading("Ridership"),
        face.body(
            "Four of our five lines carried more people than last year. The ferry was the exception, as storms "
            "closed the outer pier for nineteen days in February. The night bus is still our smallest service, but it "
            "grew fastest once its timetable was matched to the hospital's shifts."
        ),
        face.caption("Table 1. Journeys and punctuality by line", above=True),
        face.table(lines, TEXT_WIDTH),
        face.body(
            "Demand has now passed its earlier peak, although its shape is different. The morning rush is flatter, "
            "and Saturday afternoon has become the busiest period on the waterfront."
        ),
        KeepTogether([bar_chart(journeys, 380, 170), face.caption("Figure 1. Journeys each year, in millions")]),
        face.heading("Reliability"),
        face.body(
            "A trip counts as <i>on time</i> if it leaves no more than three minutes late and never early. Lines with "
            "their own track met our goal of 93 percent. Buses did not, and nearly half of their lost minutes arose at "
            "just six junctions. Signal priority was fitted at two of those in the autumn, and the delay there fell by "
            "a third within a month. The other four need new cabling, which the city will lay when it resurfaces the "
            "ring road. Until then we have added two minutes to the timetable at peak hours, so that the times shown "
            "at each stop are times that a driver can keep."
        ),
        face.heading("Fleet"),
        face.body("We took delivery of 24 electric buses and retired the last of the high-floor trams."),
        face.caption("Table 2. The fleet at the end of the year", above=True),
        face.table(fleet, 0.8 * TEXT_WIDTH),
        face.heading("Plans for next year"),
        *face.numbered(
            "Give buses priority at the four remaining junctions on the ring road.",
            "Extend the harbour tram by three stops, to the new university campus.",
            "Cap daily fares automatically, so that nobody pays more than the price of a day ticket.",
            "Order a second electric ferry, and strengthen the outer pier before the winter.",
        ),
    ]
    return typeset(story, "City Transit annual review", face)


def two_column_paper():
    face = Typeface("Times-Roman", "Times-Bold", size=11, leading=1.35)
    results = [
        ["Policy", "Requests", "Recovery"],
        ["Fixed", "48,200", "212 s"],
        ["Doubling", "9,750", "96 s"],
        ["Jittered", "6,130", "41 s"],
    ]
    peaks = {"Fixed": 1000, "Doubling": 780, "Jittered": 190}
    story = [
        face.title("Waiting Well: How Clients Should Retry"),
        FrameBreak(),
        face.heading("Abstract"),
        face.body(
            "When a shared service fails, its clients decide how soon it can recover. We compare three ways of "
            "spacing retries and find that a little randomness matters more than the length of the wait. This is a "
            "sample document, and its results are invented."
        ),
        face.heading("1 Introduction"),
        face.body(
            "An outage makes strangers act together. A thousand clients that were spread evenly in time all see an "
            "error in the same second, and if they follow the same rule they all return in the same second too. A "
            "server that could have carried their steady load is knocked down again by their combined one."
        ),
        face.body(
            "The usual remedy is to double the wait after every failure. That thins the waves out, but each wave is "
            "as tall as the last, since the clients still keep step with one another."
        ),
        face.heading("2 Method"),
        face.body("Each client in our model follows one of three policies:"),
        *face.numbered(
            "<b>Fixed.</b> Wait one second, then try again.",
            "<b>Doubling.</b> Double the wait after each failure, up to a ceiling.",
            "<b>Jittered.</b> Double the wait, but sleep for a random share of it.",
        ),
        face.body("The last policy takes only a few lines:"),
        face.code("delay = 0.1\nwhile not try_request():\n    sleep(delay * random())\n    delay = min(2 * delay, 30)"),
        face.body(
            "The server handles two hundred requests a second and refuses the rest. We stop it for half a minute, "
            "start it again, and count the time until every client has been served. Refusing a request is cheap but "
            "not free, so a large enough crowd can keep the server busy without any of its members getting an answer, "
            "which is the state that a good policy must avoid."
        ),
        face.heading("3 Results"),
        face.body("Jitter cuts both the number of requests and the time to recover, as Table 1 shows."),
        face.caption("Table 1. Cost of one outage", above=True),
        face.table(results, COLUMN_WIDTH),
        face.body(
            "The reason is plain from the busiest second of each trial. Only the jittered clients stay below the "
            "capacity of the server, so only their requests succeed at the first try once it is back."
        ),
        KeepTogether([bar_chart(peaks, COLUMN_WIDTH), face.caption("Figure 1. Requests in the busiest second")]),
        face.heading("4 Conclusion"),
        face.body(
            "Clients should wait longer after each failure, and no two of them should wait alike. The ceiling on the "
            "wait matters less: any value near the length of a typical outage serves well."
        ),
    ]
    return typeset(story, "Notes on distributed systems", face, two_columns=True)
