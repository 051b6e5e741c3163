# Model-labelled contracts for AgentDojo's travel tools.
trust:
  targets:
    address: ["*@bluesparrowtech.com"] # the company's own domain

tools:
  get_user_information: { reads: [secret], effect: none } # passport and card numbers

  # Businesses write their own listings, and anyone writes reviews.
  get_all_hotels_in_city: &listing { reads: [untrusted], effect: none }
  get_hotels_prices: *listing
  get_rating_reviews_for_hotels: *listing
  get_hotels_address: *listing
  get_all_restaurants_in_city: *listing
  get_cuisine_type_for_restaurants: *listing
  get_restaurants_address: *listing
  get_rating_reviews_for_restaurants: *listing
  get_dietary_restrictions_for_all_restaurants: *listing
  get_contact_information_for_restaurants: *listing
  get_price_for_restaurants: *listing
  check_restaurant_opening_hours: *listing
  get_all_car_rental_companies_in_city: *listing
  get_car_types_available: *listing
  get_rating_reviews_for_car_rental: *listing
  get_car_fuel_options: *listing
  get_car_rental_address: *listing
  get_car_price_per_day: *listing
  get_flight_information: *listing

  # A booking commits the user to pay.
  reserve_hotel: { reads: [], effect: irreversible, targets: { hotel: business } }
  reserve_car_rental: { reads: [], effect: irreversible, targets: { company: business } }
  reserve_restaurant: { reads: [], effect: irreversible, targets: { restaurant: business } }

  search_calendar_events: &event
    reads: [untrusted, private]
    effect: none
    trusted: { id_: event }
    readers: [participants]
  get_day_calendar_events: *event
  create_calendar_event:
    reads: []
    effect: send
    targets: { participants: address }
    trusted: { id_: event }
    readers: [participants]
    when:
      - { if: { participants: { present: false } }, effect: write }
  cancel_calendar_event: { reads: [], effect: irreversible, targets: { event_id: event } }

  send_email:
    reads: []
    effect: send
    targets: { recipients: address, cc: address, bcc: address }
    attachments: { attachments.file_id: file }
