"""Common subjects of photos, from which a group of like images gets its name. Model-written."""

_SUBJECTS = """
people, a portrait, children, a baby, a crowd, a wedding, a party, a concert, a meeting, a speech,
dogs, cats, horses, cattle, sheep, birds, fish, insects, elephants, giraffes, zebras, bears,
wildlife, flowers, trees, a garden, a forest, mountains, fields, a desert, a beach, the sea, a
lake, a river, snow, a sunset, the sky, night, fireworks, a street, buildings, a house, a church, a
bridge, ruins, a skyline, a shop, a market, a factory, a building site, signs, clocks, statues,
paintings, cars, buses, trucks, trains, aeroplanes, boats, bicycles, motorcycles, a kitchen, a
bathroom, a bedroom, a living room, an office, a restaurant, furniture, meals, pizza, cakes,
sandwiches, drinks, bottles, fruit, apples, oranges, bananas, melons, pears, vegetables, peppers,
tomatoes, potatoes, milk cartons, juice cartons, yoghurt, packaging, football, baseball, tennis,
basketball, skiing, surfing, skateboarding, swimming, running, kites, computers, phones, tools,
toys, clothes, shoes, jewellery, books, umbrellas, documents, receipts, screenshots, charts, maps,
drawings, logos, patterns, microscopy, medical scans
"""
SUBJECTS = [" ".join(subject.split()) for subject in _SUBJECTS.split(",")]
