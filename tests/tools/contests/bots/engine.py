"""A Gomocup engine that fills the board from its last row up, and tells stderr what it is sent."""

import sys
import time

answer = sys.argv[1] if len(sys.argv) > 1 else None
taken = set()


def say(line):
    print(line, end="\r\n", flush=True)


def move():
    point = next((x, y) for y in reversed(range(size)) for x in range(size) if (x, y) not in taken)
    taken.add(point)
    say("DEBUG thinking")
    say(answer or "{},{}".format(*point))


for raw in sys.stdin.buffer:
    print("<", raw, file=sys.stderr)
    match raw.decode().replace(",", " ").split():
        case ["START", number]:
            size = int(number)
            say("MESSAGE a test engine\r\n")
            say("OK")
        case ["TURN", x, y]:
            taken.add((int(x), int(y)))
            move()
        case ["BEGIN"] | ["DONE"]:
            move()
        case [x, y, "1" | "2"] if x.isdigit():
            taken.add((int(x), int(y)))
        case ["END"]:
            sys.exit()
time.sleep(100)  # as real engines never notice the end of their input
